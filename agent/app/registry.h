#pragma once

#include <functional>
#include <vector>

#include "agent/app/registration.h"
#include "agent/core/standing.h"

namespace gpushare::agent {

// All the agent's registrations, and what the kubelet has told them. That of aliyun.com/gpu-mem leads: where
// another plugin hands out shares, the agent has no last word on any card, and serves nothing. Use it on one
// thread.
class Registry {
 public:
  Registry(bool whole_cards, Plugin::Handler& handler, Metrics& metrics,
           const std::function<void()>& on_hang_up);

  // Begins a round, and asks the kubelet if that is due. True if it has just answered.
  bool refresh(Instant now);
  bool kubelet_listens() const { return kubelet_listens_; }
  // As the kubelet last gave it.
  const Roster& roster() const { return roster_; }

  // Fills in the roles. `situation` has what does not concern the kubelet or other plugins.
  void assign_roles(Situation situation, Standing& standing, Instant now);
  // Fails if a registration does.
  Result<> act(const Standing& standing, Instant now);
  bool in_office(std::string_view resource) const;

 private:
  Result<> consult_kubelet();
  Result<> play(Registration& registration, const Role& role, const std::vector<Card>& cards, Instant now);

  std::vector<Registration> registrations_;  // The leader first.
  bool kubelet_listens_ = false;
  Instant last_consultation_;
  Result<> consulted_ = fail("the kubelet has not been asked yet");
  Roster roster_;
};

}  // namespace gpushare::agent

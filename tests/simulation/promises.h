#pragma once

#include <map>
#include <string>

#include "scheduler/core/inputs.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/stage.h"

// The checks. They ask the cluster, never the core, whose own books may be the bug.
namespace gpushare::simulation {

template <typename... Words>
void require(bool kept, const Words&... complaint) {
  if (!kept) throw BrokenPromise((std::string() + ... + complaint));
}

// At any time, whatever the scheduler knew.
void check_cards(const World& world);

// Once nothing is left to happen.
void check_at_rest(const World& world, Stage& stage);

// Holds each write of one process against all that the process had been told, and its own earlier writes.
class Auditor {
 public:
  Auditor(const World& told, bool holds) : told_(told), holds_(holds) {}

  void check(const scheduler::Bind& bind);
  void check(const scheduler::SetCondition& update) const;
  void check(const scheduler::Evict& eviction) const;
  void check(const scheduler::ChooseVolume& choice) const;
  void note(const scheduler::BindAnswered& answer);

 private:
  struct Sent {
    Pod pod;
    bool may_have_landed = false;
  };

  const Pod& waiting_pod(const kube::Pod& pod) const;
  Tenants tenants() const;
  void check_fit(Pod pod, const std::string& node, const Tenants& tenants) const;

  const World& told_;
  bool holds_;
  std::map<std::string, Sent> bindings_;
};

}  // namespace gpushare::simulation

#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/controllers/chore.h"
#include "scheduler/core/deadlines.h"

namespace gpushare::scheduler {

// What is to be sent now.
struct Orders {
  Chores chores;
  std::vector<kube::Event> events;
};

// Sends the chores that are wanted, a few at a time, and again with a back-off for as long as they are.
// An answer never ends a chore: only the watch does, by a plan that no longer has it.
class Reconciler {
 public:
  static constexpr int kMostInFlight = 16;

  // `controller` is the source of its events.
  explicit Reconciler(std::string controller) : controller_(std::move(controller)) {}

  // All the chores of one scope, such as a node, in place of those that it had.
  void want(const std::string& scope, Chores chores, Instant now);

  Orders take_due(Instant now);
  // Returns a warning, if this is the chore's first refusal.
  std::optional<kube::Event> answered(const ChoreAnswered& answer, Instant now);

  Instant next_wakeup() const { return in_flight_ < kMostInFlight ? due_.next() : kNever; }

 private:
  struct Entry {
    Chore chore;
    bool wanted = false;
    bool in_flight = false;
    bool warned = false;
    int tries = 0;
    Instant not_before;
  };

  void schedule(const std::string& key, Instant now);

  std::string controller_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, std::vector<std::string>> keys_by_scope_;
  Deadlines due_;
  Deadlines to_forget_;
  int in_flight_ = 0;
};

}  // namespace gpushare::scheduler

#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "scheduler/core/change.h"
#include "scheduler/core/deadlines.h"
#include "scheduler/core/parking.h"
#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// Our pods that are not yet bound, by priority and then age.
class Queue {
 public:
  explicit Queue(const ClusterView& view) : parking_(view) {}

  void add_or_update(kube::Ref<kube::Pod> pod);
  void remove(const std::string& uid);
  void notice(const NodeChange& change) { parking_.notice(change); }

  // The pod whose turn it is, if any. It stays here, taken, until it is parked, delayed or removed.
  const PodInfo* take(Instant now);
  void park(const std::string& uid, Wait wait, std::string_view reason, Instant now);
  void delay(const std::string& uid, Instant until);
  // Says why a taken pod is still here.
  void hold(const std::string& uid, std::string_view reason) { entries_.at(uid).reason = reason; }
  void retry_if_parked(const std::string& uid, Instant when);
  // Returns how often the pod has failed on any node.
  int count_failure(const std::string& uid, const std::string& node);

  // When take() next has something to do.
  Instant next_wakeup() const;

  const PodInfo* find(const std::string& uid) const;
  std::vector<std::string> uids() const;
  std::map<std::string_view, int> count_by_reason() const;

 private:
  enum class State { kGated, kReady, kTaken, kParked, kDelayed };

  struct Entry {
    PodInfo pod;
    Turn turn;
    State state = State::kGated;
    std::string_view reason;
  };

  void move(Entry& entry, State state);
  void wake(const PodInfo* parked);

  std::unordered_map<std::string, Entry> entries_;
  std::map<Turn, Entry*> ready_;
  Parking parking_;
  Deadlines retries_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace gpushare::scheduler

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "scheduler/core/change.h"
#include "scheduler/core/deadlines.h"
#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// Our pods that are not yet bound, by priority and then age.
//
// A pod that fits nowhere is parked. When a node changes in a way that could help it, it is tried on that
// node alone, and only if it fits there does it take its turn again. So a pile of hopeless pods costs little.
class Queue {
 public:
  using NodeNames = std::set<std::string>;
  // Nothing if the pod fits one of these nodes; else what could lift their refusals.
  using Probe = std::function<std::optional<WakeOn>(const PodInfo& pod, const NodeNames& nodes)>;

  void add_or_update(kube::Ref<kube::Pod> pod);
  void remove(const std::string& uid);
  void notice(const NodeChange& change);

  // The pod whose turn it is, if any. It stays here, taken, until it is parked, delayed or removed.
  const PodInfo* take(Instant now, const Probe& probe);
  void park(const std::string& uid, WakeOn wake_on, std::string_view reason, Instant now);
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

  // Creation times are whole seconds, so the order of arrival breaks their ties.
  struct Turn {
    std::int64_t negated_priority = 0;
    WallTime created;
    std::uint64_t arrival = 0;

    auto operator<=>(const Turn&) const = default;
  };

  struct Entry {
    PodInfo pod;
    Turn turn;
    State state = State::kGated;
    WakeOn wake_on;
    std::string_view reason;
    Instant parked_at;
  };

  // Changes that the parked pods, from `next` on, have yet to be shown.
  struct Sweep {
    Changes what = 0;
    NodeNames nodes;
    std::optional<Turn> next;
  };

  void move(Entry& entry, State state);
  void sweep_until_one_fits(const Probe& probe);
  bool fits_after_changes(Entry& entry, const Probe& probe);

  std::unordered_map<std::string, Entry> entries_;
  std::map<Turn, Entry*> ready_;
  std::map<Turn, Entry*> parked_;
  Deadlines retries_;
  Changes awaited_ = 0;  // By some parked pod.
  Sweep sweep_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace gpushare::scheduler

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/usage/evictions.h"

namespace gpushare::agent {

struct MarkChange {
  kube::Pod pod;
  std::optional<EvictionMark> mark;  // Nothing withdraws the one that it has.
};

// Brings the pods' marks in line with the evictions that are due, and keeps them fresh.
class Marker {
 public:
  // New marks are set one at a time, so that the scheduler evicts in their order.
  static constexpr std::chrono::seconds kPause{2};
  // A write that has not changed its pod by then is tried again. Meanwhile the other pods have their turn.
  static constexpr std::chrono::seconds kRetryPause{10};

  std::vector<MarkChange> changes(const std::vector<Eviction>& due, const std::vector<kube::Pod>& pods,
                                  Instant now, WallTime wall_time);

 private:
  bool begin_write(const kube::Pod& pod, Instant now);

  Instant next_mark_ = Instant::min();
  std::map<std::pair<std::string, std::string>, Instant> written_;  // By the pod's UID and version.
};

}  // namespace gpushare::agent

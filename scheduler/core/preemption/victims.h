#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "scheduler/core/filter.h"

namespace gpushare::scheduler {

// What evicting a set of pods costs, by kube-scheduler's criteria. Each field only breaks the ties of those
// before it.
struct Harm {
  std::int64_t budgets_overdrawn = 0;
  std::int64_t top_priority = std::numeric_limits<std::int64_t>::min();
  std::int64_t priority_sum = 0;  // Each shifted to be positive.
  std::size_t victims = 0;
  // Of the longest-running victim of the top priority: the later it started, the less work is lost.
  WallTime::duration seniority = WallTime::duration::min();

  auto operator<=>(const Harm&) const = default;
};

// A way to make room on one node.
struct Clearance {
  const NodeState* node = nullptr;
  Allocation cards;
  // Pods that are leaving anyway are not among them, so there may be none.
  std::vector<const PodInfo*> victims;
  Harm harm;
};

// The least harmful way to fit `pod` on the node, and on its cards, by ending some of
// `evictable`. Where ending them all would not do, says why in `refusals`. Leaves the filter as it was.
std::optional<Clearance> find_victims(const PodInfo& pod, const NodeState& node,
                                      const std::vector<const PodInfo*>& evictable, const Catalog& catalog,
                                      Filter& filter, Refusals& refusals);

}  // namespace gpushare::scheduler

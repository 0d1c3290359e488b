#pragma once

#include <optional>

#include "scheduler/controllers/stand_ins/destination.h"
#include "scheduler/controllers/stand_ins/pools.h"
#include "scheduler/core/cluster_view.h"

namespace gpushare::scheduler {

// The new nodes that could take a pod.
struct Outlook {
  // It avoids the pools that are known to be of no use.
  Destination destination;
  // A new node of the smallest pool that is known to be of use. Null if there is none, and all hope is in a
  // pool that has had no node yet.
  const NodeState* smallest = nullptr;
};

// Nothing, if no new node within `destination` would help.
std::optional<Outlook> outlook_of(const PodInfo& pod, Destination destination, const Pools& pools,
                                  const ClusterView& view);

}  // namespace gpushare::scheduler

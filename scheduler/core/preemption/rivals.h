#pragma once

#include <vector>

#include "scheduler/core/node_state.h"

namespace gpushare::scheduler {

// The nominees of a node for whom `pod` must leave room: the others of equal or higher priority.
// Each comes with the card that is kept for it.
std::vector<PodInfo> rivals_of(const PodInfo& pod, const NodeState& node);

}  // namespace gpushare::scheduler

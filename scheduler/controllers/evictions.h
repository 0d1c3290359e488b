#pragma once

#include "scheduler/controllers/chore.h"
#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// For a pod that its node's agent has marked, and that is not leaving yet.
std::optional<Chore> eviction_chore(const PodInfo& pod);

}  // namespace gpushare::scheduler

#pragma once

#include <optional>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/settings.h"

namespace gpushare::scheduler {

// Under `preemptPolicy: BeforeNextUnit`, a pod would sooner evict others than move on. This is the pod held
// to the first unit in which it fits or can make room, to be decided in its stead. Nothing if it need not be
// held.
std::optional<PodInfo> held_to_early_unit(const PodInfo& pod, const ClusterView& view,
                                          const Settings& settings);

}  // namespace gpushare::scheduler

#pragma once

#include <vector>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/queue.h"

namespace gpushare::scheduler {

// Waiting pods that every rule judges alike, such as the replicas of a Deployment. Never empty.
using Cohort = std::vector<const PodInfo*>;

// Our GPU pods that fit nowhere, and for which the autoscaler may add a node. All are in order of turn.
std::vector<Cohort> waiting_cohorts(const Queue& queue, const ClusterView& view);

// Priority, then age.
bool has_earlier_turn(const PodInfo* a, const PodInfo* b);

// The pod as it is to the rules that do not count resources or cards.
PodInfo wanting_nothing(const PodInfo& pod);

}  // namespace gpushare::scheduler

#pragma once

#include <vector>

#include "scheduler/controllers/stand_ins/destination.h"
#include "scheduler/controllers/stand_ins/pools.h"
#include "scheduler/core/core.h"

namespace gpushare::scheduler {

using NodeNames = Queue::NodeNames;

struct StandIn {
  kube::Resources request;
  Destination destination;
};

struct StandInPlan {
  std::vector<StandIn> stand_ins;
  NodeNames avoided_nodes;  // For the next plan.
  bool capped = false;      // More were needed.
  bool pods_wait = false;
};

// As many as the waiting pods need when packed in their order of turn, which is how they will be placed.
StandInPlan plan_stand_ins(const Core& core, const Pools& pools, const NodeNames& avoided_before, int most,
                           WallTime now);

}  // namespace gpushare::scheduler

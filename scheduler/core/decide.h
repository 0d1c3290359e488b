#pragma once

#include <optional>
#include <variant>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/refusal.h"
#include "scheduler/core/settings.h"
#include "scheduler/core/volumes/planner.h"

namespace gpushare::scheduler {

struct Placement {
  const NodeState* node = nullptr;
  Allocation cards;
  VolumePlan volumes;  // For the claims that are not bound yet.
};

// Either an objection, or the refusals of every node.
struct NoFit {
  std::size_t node_count = 0;
  std::optional<Objection> objection;
  Refusals refusals;

  WakeOn wake_on() const;
};

// It refers to the pod and the view, and lasts until either changes.
using Decision = std::variant<Placement, NoFit>;

// The best place for the pod among all nodes, or why there is none.
Decision decide(const ClusterView& view, const PodInfo& pod, const Settings& settings);

}  // namespace gpushare::scheduler

#pragma once

#include <string>
#include <unordered_map>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/deadlines.h"
#include "scheduler/core/effects.h"

namespace gpushare::scheduler {

// Shuns, for a while, a node whose kubelet keeps rejecting new pods. A broken node is always empty, so it
// would otherwise be sent every replacement of the pods that it has just failed.
class NodeBackoff {
 public:
  explicit NodeBackoff(std::string controller) : controller_(std::move(controller)) {}

  // A new version of one of our pods, before the view has it.
  void observe(const kube::Pod& pod, ClusterView& view, Instant now, Effects& effects);
  void forget(const std::string& node);

  void lift_due(ClusterView& view, Instant now);
  Instant next_wakeup() const { return lifts_.next(); }

 private:
  std::string controller_;
  std::unordered_map<std::string, int> rejections_in_a_row_;
  Deadlines lifts_;
};

}  // namespace gpushare::scheduler

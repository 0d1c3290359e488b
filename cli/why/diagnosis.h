#pragma once

#include <string>
#include <vector>

#include "cli/why/obstacles.h"
#include "scheduler/core/cluster_view.h"
#include "scheduler/core/settings.h"

namespace gpushare::cli {

struct Diagnosis {
  // finished, bound, stand-in, gated, other-scheduler, fits, preempts or waits.
  std::string state;
  std::string summary;
  std::string message;  // What the scheduler would write in the status of a pod that does not fit.
  // Where it is, or would go.
  std::string node;
  Allocation cards;
  std::vector<std::string> victims;
  std::vector<Obstacle> obstacles;     // Those of the nodes that come closest first.
  std::vector<std::string> stand_ins;  // Those that ask the autoscaler for a node for such a pod.
  std::vector<std::string> advice;
};

// `pods` are the cluster's. The view is tried with pods taken out, and left as it was.
Diagnosis diagnose(const kube::Ref<kube::Pod>& pod, const std::vector<kube::Ref<kube::Pod>>& pods,
                   scheduler::ClusterView& view, const scheduler::Settings& settings);

}  // namespace gpushare::cli

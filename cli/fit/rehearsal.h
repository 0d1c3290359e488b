#pragma once

#include <string>
#include <vector>

#include "cli/fit/manifest.h"
#include "scheduler/core/cluster_view.h"
#include "scheduler/core/settings.h"

namespace gpushare::cli {

struct Fit {
  struct Replica {
    std::string node;
    Allocation cards;
    std::vector<std::string> victims;
  };

  const Workload* workload = nullptr;
  int replaced = 0;  // Pods of the workload as it exists now.
  std::vector<Replica> placed;
  std::string obstacle;  // Of the first replica that does not fit.
  std::vector<std::string> notes;

  bool complete() const { return obstacle.empty(); }
};

// Does to the view what the scheduler would do if the manifest were applied now. The pods of workloads that
// exist give way; then pods take their turns by priority, those that already wait before the new.
// `pods` are the cluster's. The results are in the manifest's order.
Result<std::vector<Fit>> rehearse(const Manifest& manifest, const Admission& admission,
                                  std::vector<kube::Ref<kube::Pod>> pods, const scheduler::Settings& settings,
                                  scheduler::ClusterView& view);

}  // namespace gpushare::cli

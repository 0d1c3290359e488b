#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/cluster/reader.h"
#include "cli/options.h"
#include "scheduler/core/settings.h"

namespace gpushare::cli {

// The scheduler as it is installed in the cluster, found by its label. It must outlive its sources.
class Installation {
 public:
  std::vector<Source> sources();

  bool has_ready_pod() const { return has_ready_pod_; }
  // Where its pods are, or would be. Empty if it was not found.
  const std::string& ns() const { return ns_; }

  // By the command line, else its pod's arguments, else its Deployment's, else those that are shipped.
  Result<scheduler::Settings> settings(const Options& options) const;

 private:
  void take_pod(json::View pod);

  bool has_ready_pod_ = false;
  std::string ns_;
  std::optional<std::vector<std::string>> pod_arguments_;
  std::optional<std::vector<std::string>> deployment_arguments_;
};

}  // namespace gpushare::cli

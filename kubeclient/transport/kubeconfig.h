#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kubeclient/transport/cluster_config.h"

namespace gpushare::kube {

// Merges the files as kubectl does: the first to define a name wins. Only the entries that `context`
// uses have to be valid; if it is empty, the current context is taken.
Result<ClusterConfig> load_kubeconfig(const std::vector<std::filesystem::path>& paths,
                                      const std::string& context);

}  // namespace gpushare::kube

#pragma once

#include <vector>

#include "agent/core/devices.h"
#include "agent/core/gpu.h"
#include "common/result.h"
#include "kubeclient/api/node.h"

namespace gpushare::agent {

// Fails if the node's capacity, or an ID that a pod holds, shows that another plugin has been counting in
// a finer unit. Under this agent those pods' amounts would be read as GiB.
Result<> check_counts_in_gib(const kube::Node& node, const std::vector<Gpu>& gpus,
                             const std::vector<DeviceId>& held);

}  // namespace gpushare::agent

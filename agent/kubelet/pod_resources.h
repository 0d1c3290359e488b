#pragma once

#include "agent/core/tenants.h"
#include "common/result.h"

// Questions to the kubelet about aliyun.com/gpu-mem. Each blocks for two seconds at most.
namespace gpushare::agent {

Result<Roster> read_roster();

// Whether some plugin offers the kubelet a healthy device.
Result<bool> kubelet_has_devices();

}  // namespace gpushare::agent

#pragma once

#include <vector>

#include "agent/core/roster.h"
#include "common/result.h"

// Questions to the kubelet about kDeviceResources. Each blocks for two seconds at most.
namespace gpushare::agent {

Result<Roster> read_roster();

// The healthy devices that any plugin offers, in use or not.
Result<std::vector<ListedDevice>> read_allocatable();

}  // namespace gpushare::agent

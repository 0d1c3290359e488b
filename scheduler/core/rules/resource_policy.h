#pragma once

#include "scheduler/core/refusal.h"

namespace gpushare::scheduler {

// Whether it is one for which a ResourcePolicy keeps a pod off a node.
bool is_of_resource_policy(const Reason& reason);

}  // namespace gpushare::scheduler

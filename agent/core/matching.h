#pragma once

#include <cstdint>
#include <vector>

#include "agent/core/tenants.h"

// The kubelet asks for a container's devices without naming its pod. But it admits one pod at a time, lists
// that pod before it asks, and sets a pod's start time once it has admitted or rejected it.
namespace gpushare::agent {

// The pods for which the kubelet may be asking for `units`. If `pods` was read after `roster`, the right
// one is among them, and the others drop out as the kubelet reports on them.
std::vector<const kube::Pod*> possible_callers(const Roster& roster, const std::vector<kube::Pod>& pods,
                                               std::int64_t units);

// The one listed pod that must be read afresh, if what is `remembered` accounts for all the others.
// A remembered status rules out no pod: a new one may have taken the name since.
const ListedPod* sole_suspect(const Roster& roster, const std::vector<kube::Pod>& remembered);

}  // namespace gpushare::agent

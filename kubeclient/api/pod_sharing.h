#pragma once

#include "kubeclient/api/pod.h"

// What we keep of a spec or a status is the same for most replicas, and for many other pods. Unshared,
// it would be most of a pod's memory.
namespace gpushare::kube {

// Each gives the value that an earlier call on this thread gave, if that is equal, recent and still in use.
Shared<PodSpec> share(PodSpec spec);
Shared<PodStatus> share(PodStatus status);

}  // namespace gpushare::kube

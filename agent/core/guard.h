#pragma once

#include "agent/core/scene.h"
#include "allocator/gpu_request.h"
#include "common/result.h"

namespace gpushare::agent {

// The card that is recorded on `pod`, unless the pod must not start there. Only the pods that came before
// it count, so of two that overfill a card it is the later that is refused. A cordon does not stop a pod
// that was placed before it.
Result<Card> guard(const Scene& scene, const kube::Pod& pod, const GpuRequest& request);

}  // namespace gpushare::agent

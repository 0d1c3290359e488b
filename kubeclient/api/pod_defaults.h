#pragma once

#include "common/json.h"
#include "kubeclient/api/pod.h"

namespace gpushare::kube {

// Completes a pod that was decoded from `spec` as the API server would when creating it.
void apply_defaults(json::View spec, const StringMap& labels, PodSpec& pod);

}  // namespace gpushare::kube

#pragma once

#include "allocator/names.h"
#include "kubeclient/api/decode.h"

namespace gpushare {

// What the decoder must keep for the allocator to read.
inline kube::Interest gpu_interest() {
  return {.annotation_prefixes = {names::kOwnPrefix, names::kAliyunPrefix, names::kAckAllocation,
                                  "controller.kubernetes.io/pod-deletion-cost"},
          .variables = {names::kVisibleDevices},
          .workloads = true};
}

}  // namespace gpushare

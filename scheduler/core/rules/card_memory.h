#pragma once

#include "scheduler/core/refusal.h"

namespace gpushare::scheduler {

// Its refusals count in MiB: the share that is wanted, and the largest that the node has free.
inline constexpr Reason kNoCardHasRoom{
    "card_memory", "Insufficient aliyun.com/gpu-mem on any one card", {kPodRemoved | kNodeCapacity}};

}  // namespace gpushare::scheduler

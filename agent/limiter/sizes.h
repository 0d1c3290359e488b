#pragma once

#include "agent/limiter/cuda_api.h"
#include "agent/limiter/limits.h"

// What things take of a card. The driver does not say beforehand, so these are estimates. None overflows.
namespace gpushare::limiter {

Bytes linear_size(Bytes requested);
Bytes pooled_size(Bytes requested);
Bytes pitched_size(Bytes width, Bytes height);
Bytes array_size(const cuda::Array3dShape& shape, unsigned levels);
Bytes context_size(int multiprocessors, int threads_each);

}  // namespace gpushare::limiter

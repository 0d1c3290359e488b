#pragma once

#include "agent/limiter/cuda_api.h"

// What the stand-in driver has beyond the limiter's needs.
namespace gpushare::cuda {
extern "C" {
Code cuInit(unsigned flags);
Code cuCtxSetCurrent(Context* context);
Code cuStreamCreate(Stream** stream, unsigned flags);
Code cuStreamBeginCapture_v2(Stream* stream, unsigned mode);
Code cuLaunchKernel();
// Not in CUDA: a signature of the future, and how many calls have come to a _ptsz variant.
Code cuMemAlloc_v9();
Code cuCountPerThreadCalls(unsigned* count);
}
}  // namespace gpushare::cuda

// The functions that tests look up: the name, the symbol's suffix, and the version of CUDA that brought it.
// clang-format off
#define FAKE_CUDA_FUNCTIONS(X) \
  X(cuArray3DCreate, _v2, 3020) X(cuArrayCreate, _v2, 3020) X(cuArrayDestroy, , 2000) \
  X(cuCountPerThreadCalls, , 2000) \
  X(cuCtxCreate, _v2, 3020) X(cuCtxCreate, _v3, 11040) X(cuCtxCreate, _v4, 12050) X(cuCtxDestroy, _v2, 4000) \
  X(cuCtxSetCurrent, , 4000) X(cuDeviceGetDefaultMemPool, , 11020) \
  X(cuDevicePrimaryCtxRelease, , 7000) X(cuDevicePrimaryCtxRelease, _v2, 11000) \
  X(cuDevicePrimaryCtxReset, , 7000) X(cuDevicePrimaryCtxReset, _v2, 11000) \
  X(cuDevicePrimaryCtxRetain, , 7000) X(cuDeviceTotalMem, _v2, 3020) \
  X(cuGetProcAddress, , 11030) X(cuGetProcAddress, _v2, 12000) X(cuInit, , 2000) X(cuLaunchKernel, , 4000) \
  X(cuMemAlloc, _v2, 3020) X(cuMemAlloc, _v9, 99000) X(cuMemAllocAsync, , 11020) \
  X(cuMemAllocAsync, _ptsz, 11020) X(cuMemAllocFromPoolAsync, , 11020) \
  X(cuMemAllocFromPoolAsync, _ptsz, 11020) X(cuMemAllocManaged, , 6000) X(cuMemAllocPitch, _v2, 3020) \
  X(cuMemCreate, , 10020) X(cuMemFree, _v2, 3020) X(cuMemFreeAsync, , 11020) X(cuMemFreeAsync, _ptsz, 11020) \
  X(cuMemGetInfo, _v2, 3020) X(cuMemMap, , 10020) X(cuMemPoolCreate, , 11020) X(cuMemPoolDestroy, , 11020) \
  X(cuMemPoolSetAttribute, , 11020) X(cuMemPoolTrimTo, , 11020) X(cuMemRelease, , 10020) \
  X(cuMemRetainAllocationHandle, , 11000) X(cuMemUnmap, , 10020) X(cuMipmappedArrayCreate, , 5000) \
  X(cuMipmappedArrayDestroy, , 5000) X(cuStreamBeginCapture, _v2, 10010) X(cuStreamCreate, , 2000)
// clang-format on

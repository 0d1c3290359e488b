// Plain, pitched and managed memory.

#include "agent/limiter/process.h"
#include "agent/limiter/sizes.h"

namespace gpushare::cuda {

using namespace limiter;

Code cuMemAlloc_v2(Address* address, std::size_t bytes) {
  return process().allocate(linear_size(bytes), address,
                            [&] { return DRIVER(cuMemAlloc_v2)(address, bytes); });
}

Code cuMemAllocPitch_v2(Address* address, std::size_t* pitch, std::size_t width, std::size_t height,
                        unsigned element_size) {
  return process().allocate(pitched_size(width, height), address, [&] {
    return DRIVER(cuMemAllocPitch_v2)(address, pitch, width, height, element_size);
  });
}

// In full, since all of it may move to the card at any time.
Code cuMemAllocManaged(Address* address, std::size_t bytes, unsigned flags) {
  return process().allocate(linear_size(bytes), address,
                            [&] { return DRIVER(cuMemAllocManaged)(address, bytes, flags); });
}

Code cuMemFree_v2(Address address) {
  return process().release(key_of(address), [&] { return DRIVER(cuMemFree_v2)(address); });
}

}  // namespace gpushare::cuda

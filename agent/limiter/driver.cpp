#include "agent/limiter/driver.h"

#include <string_view>

#include "agent/limiter/old_glibc.h"

namespace gpushare::limiter {

Dlsym real_dlsym() {
  static constinit std::atomic<void*> address = nullptr;
  if (address == nullptr) address = dlvsym(RTLD_NEXT, "dlsym", GPUSHARE_FIRST_GLIBC);
  return reinterpret_cast<Dlsym>(address.load());
}

// RTLD_NEXT would miss a library that was loaded with RTLD_LOCAL, as the CUDA runtime loads the driver.
// The handle is never closed, which keeps the addresses good.
void* find_in_driver(const char* name) {
  const char* const file = std::string_view(name).starts_with("nvml") ? "libnvidia-ml.so.1" : "libcuda.so.1";
  void* const library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? real_dlsym()(library, name) : nullptr;
}

}  // namespace gpushare::limiter

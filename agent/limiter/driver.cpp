#include "agent/limiter/driver.h"

#include <dlfcn.h>

#include <string_view>

namespace gpushare::limiter {

// By the first version on each architecture, which every later glibc has too.
Dlsym real_dlsym() {
#ifdef __aarch64__
  const char* const version = "GLIBC_2.17";
#else
  const char* const version = "GLIBC_2.2.5";
#endif
  static constinit std::atomic<void*> address = nullptr;
  if (address == nullptr) address = dlvsym(RTLD_NEXT, "dlsym", version);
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

#include "agent/limiter/driver.h"

#include <dlfcn.h>

#include <string_view>

#include "agent/limiter/glibc.h"

namespace gpushare::limiter {

// RTLD_NEXT would miss a library that was loaded with RTLD_LOCAL, as the CUDA runtime loads the driver.
// The handle is never closed, which keeps the addresses good.
void* find_in_driver(const char* name) {
  const char* const file = std::string_view(name).starts_with("nvml") ? "libnvidia-ml.so.1" : "libcuda.so.1";
  auto* const open_library = reinterpret_cast<decltype(&dlopen)>(find_function("dlopen"));
  void* const library = open_library != nullptr ? open_library(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library != nullptr ? real_dlsym()(library, name) : nullptr;
}

}  // namespace gpushare::limiter

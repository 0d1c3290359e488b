#pragma once

#include <atomic>
#include <type_traits>

#include "agent/limiter/cuda_api.h"
#include "agent/nvml/api.h"

namespace gpushare::limiter {

// NVIDIA's own function of that name. Null if it is too new for the driver, or if the program has not loaded
// the library: the limiter never does.
void* find_in_driver(const char* name);

template <typename Signature>
class DriverFunction;

// One of NVIDIA's functions, found at its first call.
template <typename Code, typename... Parameters>
class DriverFunction<Code(Parameters...)> {
 public:
  constexpr explicit DriverFunction(const char* name) : name_(name) {}

  Code operator()(Parameters... arguments) {
    void* address = address_.load(std::memory_order_acquire);
    if (address == nullptr) address_ = address = find_in_driver(name_);
    if (address == nullptr) return static_cast<Code>(kMissing);
    return reinterpret_cast<Code (*)(Parameters...)>(address)(arguments...);
  }

 private:
  static constexpr unsigned kNvmlFunctionNotFound = 13;
  static constexpr unsigned kMissing =
      std::is_same_v<Code, cuda::Code> ? cuda::kNotFound : kNvmlFunctionNotFound;

  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace gpushare::limiter

// DRIVER(cuMemFree_v2)(address) calls NVIDIA's function, where the bare name would call the hook.
#define DRIVER(function)                                                                       \
  (*[] {                                                                                       \
    using namespace ::gpushare::cuda;                                                          \
    static constinit ::gpushare::limiter::DriverFunction<decltype(function)> found(#function); \
    return &found;                                                                             \
  }())

#pragma once

#include <cerrno>

// Before 2.34, glibc kept some functions in libdl and libpthread. The limiter cannot be linked to those: an
// image may lack them, and then none of its programs would start. Nor would weak references do, since the two
// may come in later, with the driver. So each of their functions is sought when it is needed.
namespace gpushare::limiter {

using Dlsym = void* (*)(void* library, const char* name) noexcept;

// Null while the process has no libdl.
Dlsym real_dlsym();

// In the libraries that were loaded after the limiter, in any scope. Null if none has it.
void* find_function(const char* name);

template <typename Function>
int call_pthread(const char* name, auto... arguments) {
  auto* const function = reinterpret_cast<Function*>(find_function(name));
  return function != nullptr ? function(arguments...) : ENOSYS;
}

}  // namespace gpushare::limiter

// Calls one of libpthread's functions, which fails with ENOSYS while the process has no libpthread.
#define PTHREAD(function, ...) ::gpushare::limiter::call_pthread<decltype(function)>(#function, __VA_ARGS__)

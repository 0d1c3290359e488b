// A libcuda.so.1 that takes the real runtime as far as cuInit. By then the runtime has looked up all its
// functions, and this prints from which library it has each. It is plain C++.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

constexpr int kNotSupported = 801;

// Where the runtime keeps each function.
std::map<void**, std::string> places;

int unsupported() { return kNotSupported; }

}  // namespace

extern "C" {

int cuDriverGetVersion(int* version) {
  *version = 99'000;
  return 0;
}

int cuInit(unsigned) {
  for (const auto& [place, name] : places) {
    Dl_info source{};
    if (dladdr(*place, &source) != 0) std::printf("%s %s\n", name.c_str(), source.dli_fname);
  }
  std::fflush(stdout);
  std::_Exit(0);
}

int cuGetProcAddress(const char* name, void** function, int version, unsigned long flags);

int cuGetProcAddress_v2(const char* name, void** function, int version, unsigned long, int* status) {
  const std::map<std::string, void*> working = {
      {"cuDriverGetVersion", reinterpret_cast<void*>(cuDriverGetVersion)},
      {"cuInit", reinterpret_cast<void*>(cuInit)},
      {"cuGetProcAddress", version < 12'000 ? reinterpret_cast<void*>(cuGetProcAddress)
                                            : reinterpret_cast<void*>(cuGetProcAddress_v2)}};
  *function = working.count(name) != 0 ? working.at(name) : reinterpret_cast<void*>(unsupported);
  // A place on the stack is in no library.
  if (Dl_info library{}; dladdr(function, &library) != 0) places[function] = name;
  if (status != nullptr) *status = 0;
  return 0;
}

int cuGetProcAddress(const char* name, void** function, int version, unsigned long flags) {
  return cuGetProcAddress_v2(name, function, version, flags, nullptr);
}
}

// The probe's module that is linked to the driver, as a Python extension would be.

#include <map>
#include <string>

#include "agent/nvml/api.h"
#include "tests/limiter/fake_cuda/functions.h"

#define LINKED(name, suffix, since) {#name #suffix, reinterpret_cast<void*>(&name##suffix)},

extern "C" void* linked_function(const char* symbol) {
  using namespace gpushare::cuda;
  using namespace gpushare::nvml;
  static const std::map<std::string, void*> functions = {
      FAKE_CUDA_FUNCTIONS(LINKED) LINKED(nvmlInit, _v2, 0) LINKED(nvmlDeviceGetHandleByIndex, _v2, 0)
          LINKED(nvmlDeviceGetMemoryInfo, , 0) LINKED(nvmlDeviceGetMemoryInfo, _v2, 0)};
  return functions.at(symbol);
}

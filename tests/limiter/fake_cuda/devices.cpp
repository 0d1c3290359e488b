// Cards, contexts and streams.

#include <endian.h>

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <sstream>
#include <utility>
#include <vector>

#include "tests/limiter/fake_cuda/state.h"

namespace gpushare::cuda {
namespace {

thread_local Context* pushed_aside = nullptr;

std::vector<unsigned> numbers_in(const char* variable) {
  const char* const value = std::getenv(variable);
  std::istringstream text(value != nullptr ? value : "");
  std::vector<unsigned> numbers;
  for (unsigned number = 0; text >> number; text.ignore()) numbers.push_back(number);
  return numbers;
}

Code new_context(Context** context, Device device) {
  if (!exists(device)) return kInvalidDevice;
  return cuCtxSetCurrent(*context = new Context{device});
}

bool is_default(const Stream* stream) { return reinterpret_cast<std::uintptr_t>(stream) <= kPerThreadStream; }

Code answer(auto* place, auto value) {
  *place = value;
  return kSuccess;
}

}  // namespace

Code cuInit(unsigned /*flags*/) {
  if (!visible_cards.empty()) return kSuccess;
  const std::vector<unsigned> sizes = numbers_in("FAKE_NVML_GPUS");
  std::vector<unsigned> indexes = numbers_in("CUDA_VISIBLE_DEVICES");
  if (indexes.empty()) {
    indexes.resize(sizes.size());
    std::iota(indexes.begin(), indexes.end(), 0);
  }
  for (const unsigned index : indexes) {
    const auto device = static_cast<Device>(visible_cards.size());
    visible_cards.push_back({index, std::size_t{sizes.at(index)} << 20, 0, {device}, {device}});
  }
  return kSuccess;
}

Code cuDeviceGetCount(int* count) { return answer(count, static_cast<int>(visible_cards.size())); }

Code cuDeviceGetUuid(Uuid* uuid, Device device) {
  if (!exists(device)) return kInvalidDevice;
  const std::vector<unsigned> seed = numbers_in("FAKE_NVML_SEED");
  const unsigned words[] = {htobe32(seed.empty() ? 0 : seed[0]), htobe32(0x4000), htobe32(0x8000'0000),
                            htobe32(visible_cards[device].index)};
  std::memcpy(uuid, words, sizeof words);
  return kSuccess;
}

// A Tesla T4's.
Code cuDeviceGetAttribute(int* value, unsigned attribute, Device /*device*/) {
  return answer(value, attribute == kMultiprocessors ? 40 : 1024);
}

Code cuDeviceTotalMem_v2(std::size_t* total, Device device) {
  return exists(device) ? answer(total, visible_cards[device].bytes) : kInvalidDevice;
}

Code cuCtxCreate_v2(Context** context, unsigned, Device device) { return new_context(context, device); }
Code cuCtxCreate_v3(Context** context, void*, int, unsigned, Device device) {
  return new_context(context, device);
}
Code cuCtxCreate_v4(Context** context, void*, unsigned, Device device) {
  return new_context(context, device);
}

Code cuCtxDestroy_v2(Context* context) {
  if (context == nullptr || context == &visible_cards[context->device].primary) return kInvalidContext;
  if (context == current_context) current_context = nullptr;
  free_memory_of(context);
  delete context;
  return kSuccess;
}

Code cuDevicePrimaryCtxRetain(Context** context, Device device) {
  if (!exists(device)) return kInvalidDevice;
  *context = &visible_cards[device].primary;
  ++(*context)->retains;
  return answer(&(*context)->is_active, true);
}

Code cuDevicePrimaryCtxRelease(Device device) {
  int& retains = visible_cards.at(device).primary.retains;
  if (retains == 0) return kInvalidContext;
  return --retains == 0 ? cuDevicePrimaryCtxReset(device) : kSuccess;
}

// As cuda.h says, "resetting the primary context does not release it".
Code cuDevicePrimaryCtxReset(Device device) {
  Context& primary = visible_cards.at(device).primary;
  free_memory_of(&primary);
  return answer(&primary.is_active, false);
}

Code cuDevicePrimaryCtxRelease_v2(Device device) { return cuDevicePrimaryCtxRelease(device); }
Code cuDevicePrimaryCtxReset_v2(Device device) { return cuDevicePrimaryCtxReset(device); }

Code cuDevicePrimaryCtxGetState(Device device, unsigned* /*flags*/, int* active) {
  return answer(active, visible_cards.at(device).primary.is_active ? 1 : 0);
}

Code cuCtxSetCurrent(Context* context) { return answer(&current_context, context); }
Code cuCtxGetCurrent(Context** context) { return answer(context, current_context); }
Code cuCtxPushCurrent_v2(Context* context) {
  return answer(&pushed_aside, std::exchange(current_context, context));
}
Code cuCtxPopCurrent_v2(Context** context) {
  return answer(context, std::exchange(current_context, pushed_aside));
}

Code cuCtxGetDevice(Device* device) {
  return current_context != nullptr ? answer(device, current_context->device) : kInvalidContext;
}

Code cuStreamCreate(Stream** stream, unsigned /*flags*/) {
  return answer(stream, new Stream{current_context});
}
Code cuStreamBeginCapture_v2(Stream* stream, unsigned /*mode*/) {
  return answer(&stream->is_capturing, true);
}

Code cuStreamIsCapturing(Stream* stream, unsigned* status) {
  return answer(status, !is_default(stream) && stream->is_capturing ? 1 : kNotCapturing);
}

Code cuStreamGetCtx(Stream* stream, Context** context) {
  *context = is_default(stream) ? current_context : stream->context;
  return *context != nullptr ? kSuccess : kInvalidContext;
}

Code cuLaunchKernel() { return current_context != nullptr ? kSuccess : kInvalidContext; }

}  // namespace gpushare::cuda

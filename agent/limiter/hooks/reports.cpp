// The share is shown as the card's size, so that frameworks size themselves to it.

#include <algorithm>

#include "agent/limiter/process.h"

namespace gpushare::cuda {

using namespace limiter;

Code cuDeviceTotalMem_v2(std::size_t* total, Device device) {
  const Code code = DRIVER(cuDeviceTotalMem_v2)(total, device);
  Account& account = process().account;
  if (const std::optional<Card> card = account.card_of(device); card && code == kSuccess) {
    *total = std::min(*total, account.limit(*card));
  }
  return code;
}

// The driver lets either pointer be null.
Code cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  Account& account = process().account;
  const std::optional<Card> card = account.current_card();
  if (!card) return DRIVER(cuMemGetInfo_v2)(free, total);

  std::size_t real_free = 0;
  std::size_t real_total = 0;
  if (const Code code = DRIVER(cuMemGetInfo_v2)(&real_free, &real_total); code != kSuccess) return code;
  const Balance balance = account.balance(*card, real_total, real_free);
  if (free != nullptr) *free = balance.free;
  if (total != nullptr) *total = balance.total;
  return kSuccess;
}

}  // namespace gpushare::cuda

namespace gpushare::nvml {
namespace {

bool show_share(Device* device, auto& memory) {
  char uuid[kTextSize];
  if (DRIVER(nvmlDeviceGetUUID)(device, uuid, sizeof uuid) != kSuccess) return false;
  limiter::Account& account = limiter::process().account;
  const std::optional<limiter::Card> card = account.card_with(uuid);
  if (!card) return false;
  const limiter::Balance balance = account.balance(*card, memory.total, memory.free);
  memory.total = balance.total;
  memory.used = balance.used;
  memory.free = balance.free;
  return true;
}

}  // namespace

Code nvmlDeviceGetMemoryInfo(Device* device, Memory* memory) {
  const Code code = DRIVER(nvmlDeviceGetMemoryInfo)(device, memory);
  if (code == kSuccess) show_share(device, *memory);
  return code;
}

Code nvmlDeviceGetMemoryInfo_v2(Device* device, MemoryV2* memory) {
  const Code code = DRIVER(nvmlDeviceGetMemoryInfo_v2)(device, memory);
  if (code == kSuccess && show_share(device, *memory)) memory->reserved = 0;
  return code;
}

}  // namespace gpushare::nvml

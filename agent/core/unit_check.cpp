#include "agent/core/unit_check.h"

#include <algorithm>

#include "allocator/gpu_request.h"
#include "allocator/names.h"

namespace gpushare::agent {
namespace {

// Aliyun's plugin can count in MiB, and ACK's in 128 MiB.
constexpr std::int64_t kFewestFineUnitsInGiB = 8;

Error counts_finer(std::string_view evidence) {
  return fail(
      "this node counts {} in a finer unit than GiB, such as MiB ({}): remove that device plugin and the "
      "pods that count so, and ask in GiB",
      names::kGpuMemory, evidence);
}

}  // namespace

Result<> check_counts_in_gib(const kube::Node& node, const std::vector<Gpu>& gpus,
                             const std::vector<DeviceId>& held) {
  // Aliyun's plugin takes every card to be as large as the first, which may be the largest.
  std::int64_t largest = 0;
  for (const Gpu& gpu : gpus) largest = std::max(largest, to_whole_units(gpu.total));
  if (largest == 0) return {};

  const std::int64_t capacity = node.capacity.get(names::kGpuMemory);
  const std::int64_t count = std::max<std::int64_t>(node.capacity.get(names::kGpuCount), std::ssize(gpus));
  if (capacity / count >= largest * kFewestFineUnitsInGiB) {
    return counts_finer(fmt::format("its capacity is {}", capacity));
  }
  // A driver's update can take a GiB off a card, so an ID just past its end proves nothing.
  const bool holds_fine_units = std::ranges::any_of(held, [&](const DeviceId& id) {
    return id.unit >= 2 * largest && std::ranges::find(gpus, id.uuid, &Gpu::uuid) != gpus.end();
  });
  if (holds_fine_units) return counts_finer("running pods hold such units");
  return {};
}

}  // namespace gpushare::agent

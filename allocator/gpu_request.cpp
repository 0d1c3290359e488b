#include "allocator/gpu_request.h"

#include <algorithm>

#include "allocator/names.h"
#include "common/text.h"

namespace gpushare {
namespace {

// No card has a million of any unit in use, so an amount this large was written in bytes.
constexpr std::int64_t kSurelyBytes = 1'000'000;

std::optional<int> labelled_card_count(const kube::Pod& pod) {
  const std::string* label = pod.meta.labels.find(names::kGpuCount);
  const std::optional<std::int64_t> count = label != nullptr ? parse_integer(*label) : 1;
  if (!count || *count < 1 || *count > kMostCards) return std::nullopt;
  return static_cast<int>(*count);
}

// Who writes 10G means 10, not the 9.3 GiB that it is.
std::int64_t intended_units(std::int64_t bytes) {
  constexpr std::int64_t kGigabyte = 1'000'000'000;
  constexpr std::int64_t kGibibyte = 1 << 30;
  return bytes % kGigabyte == 0 ? bytes / kGigabyte : divide_rounding_up(bytes, kGibibyte);
}

Result<> validate_container(const kube::Container& container) {
  if (const std::int64_t amount = container.requests.get(names::kGpuMemory); amount >= kSurelyBytes) {
    const std::int64_t units = intended_units(amount);
    return fail("{} is a plain count of units (GiB on most nodes), not bytes: write {} in container \"{}\"",
                names::kGpuMemory, units < kSurelyBytes ? std::to_string(units) : "a number such as 4",
                container.name);
  }
  if (container.requests.get(names::kGpuMemory) > 0 &&
      std::ranges::find(container.variables, names::kVisibleDevices) != container.variables.end()) {
    return fail("container \"{}\" sets {}, which would override the card chosen for it: drop that variable",
                container.name, names::kVisibleDevices);
  }
  return {};
}

}  // namespace

std::optional<GpuRequest> read_gpu_request(const kube::Pod& pod, const kube::Resources& requests) {
  if (const std::int64_t whole = requests.get(names::kWholeGpu); whole > 0) {
    return GpuRequest{.cards = static_cast<int>(std::min<std::int64_t>(whole, kMostCards)),
                      .exclusive = true};
  }
  const std::int64_t units = requests.get(names::kGpuMemory);
  if (units == 0) return std::nullopt;
  const int labelled = labelled_card_count(pod).value_or(1);
  const int cards = units % labelled == 0 ? labelled : 1;
  return GpuRequest{.cards = cards, .per_card = from_units(units / cards)};
}

Result<> validate_gpu_request(const kube::Pod& pod, const kube::Resources& requests) {
  for (const std::string_view resource : {names::kFineShares, names::kFineMemory}) {
    if (requests.get(resource) > 0)
      return fail("{} is not supported: ask for {}", resource, names::kGpuMemory);
  }
  if (requests.get(names::kGpuMemory) == 0) return {};

  if (requests.get(names::kWholeGpu) > 0) {
    return fail("a pod cannot have both {} and {}: keep one", names::kGpuMemory, names::kWholeGpu);
  }
  if (labelled_card_count(pod) != 1) {
    return fail("shares of several cards are not supported: remove the label {}", names::kGpuCount);
  }
  for (const kube::Container& container : pod.spec.containers) {
    if (Result<> valid = validate_container(container); !valid) return valid;
  }
  return {};
}

}  // namespace gpushare

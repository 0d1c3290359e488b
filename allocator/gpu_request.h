#pragma once

#include <optional>
#include <utility>

#include "common/result.h"
#include "common/units.h"
#include "kubeclient/api/pod.h"

namespace gpushare {

// More than any node has. It bounds what one object can make us allocate.
inline constexpr int kMostCards = 256;

// A unit of aliyun.com/gpu-mem is booked as a GiB. A node without an inventory may count in another unit,
// and does not say which; its cards and its pods then scale alike, so what fits is the same.
constexpr MiB from_units(std::int64_t units) { return kGiB * units; }
constexpr std::int64_t to_whole_units(MiB memory) { return memory.count() / kGiB.count(); }

struct GpuRequest {
  int cards = 1;
  MiB per_card;            // Zero for whole cards, whatever their size.
  bool exclusive = false;  // Whole cards, which no other pod may use.

  MiB total() const { return per_card * cards; }

  // What each card may hold where the pod is recorded on `count` of them. On other cards than it asked for,
  // as when a label was ignored, any one may hold it all.
  MiB on_each_of(std::size_t count) const { return std::cmp_equal(count, cards) ? per_card : total(); }

  bool operator==(const GpuRequest&) const = default;
};

// What a pod with these total `requests` asks of cards. It reads a flawed request too, since a pod that
// is already on a node holds what it holds.
std::optional<GpuRequest> read_gpu_request(const kube::Pod& pod, const kube::Resources& requests);

// Fails, with what its owner should change, for a pod that must not be given a card.
Result<> validate_gpu_request(const kube::Pod& pod, const kube::Resources& requests);

}  // namespace gpushare

#include "agent/core/patches.h"

#include "allocator/names.h"
#include "common/json_text.h"

namespace gpushare::agent {
namespace {

json::Text metadata_with_inventory(const json::Text& inventory) {
  return json::object({{"annotations", json::object({{names::kInventory, inventory}})}});
}

}  // namespace

std::optional<std::string> publishing_patch(const kube::Node& node, const std::vector<Card>& cards) {
  const std::string inventory = inventory_annotation(cards);
  const std::int64_t count = std::ssize(cards);
  if (node.meta.annotations.get(names::kInventory) == inventory &&
      node.capacity.get(names::kGpuCount) == count && node.allocatable.get(names::kGpuCount) == count) {
    return std::nullopt;
  }
  const json::Text offer = json::object({{names::kGpuCount, std::to_string(count)}});
  return json::object({{"metadata", metadata_with_inventory(inventory)},
                       {"status", json::object({{"capacity", offer}, {"allocatable", offer}})}})
      .str();
}

std::optional<std::string> withdrawing_patch(const kube::Node& node) {
  if (node.meta.annotations.find(names::kInventory) == nullptr) return std::nullopt;
  return json::object({{"metadata", metadata_with_inventory(nullptr)}}).str();
}

std::string annotating_patch(const kube::Pod& pod, const kube::StringMap& annotations) {
  const json::Text metadata =
      json::object({{"resourceVersion", pod.meta.resource_version},
                    {"annotations", json::object({annotations.begin(), annotations.end()})}});
  return json::object({{"metadata", metadata}}).str();
}

}  // namespace gpushare::agent

#include "agent/core/patches.h"

#include "allocator/names.h"
#include "common/json_text.h"

namespace gpushare::agent {
namespace {

json::Text metadata_with(std::string_view annotation, const json::Text& value) {
  return json::object({{"annotations", json::object({{annotation, value}})}});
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
  return json::object({{"metadata", metadata_with(names::kInventory, inventory)},
                       {"status", json::object({{"capacity", offer}, {"allocatable", offer}})}})
      .str();
}

std::optional<std::string> withdrawing_patch(const kube::Node& node) {
  if (node.meta.annotations.find(names::kInventory) == nullptr) return std::nullopt;
  return json::object({{"metadata", metadata_with(names::kInventory, nullptr)}}).str();
}

std::optional<std::string> reporting_patch(const kube::Node& node, const AgentReport& report) {
  if (read_agent_report(node) == report) return std::nullopt;
  return json::object({{"metadata", metadata_with(names::kAgentReport, agent_report_annotation(report))}})
      .str();
}

std::string annotating_patch(const kube::Pod& pod, const kube::StringMap& annotations) {
  const json::Text metadata =
      json::object({{"resourceVersion", pod.meta.resource_version},
                    {"annotations", json::object({annotations.begin(), annotations.end()})}});
  return json::object({{"metadata", metadata}}).str();
}

}  // namespace gpushare::agent

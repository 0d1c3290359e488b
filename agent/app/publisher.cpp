#include "agent/app/publisher.h"

#include <spdlog/spdlog.h>

namespace gpushare::agent {
namespace {

// It bounds the writes when they are refused, or when something keeps undoing them.
constexpr std::chrono::seconds kRepeatPause{2};

std::optional<std::string> inventory_patch(const kube::Node& node, const Role& role, const Offer& offer) {
  if (role.kind == Role::Kind::kServing) return publishing_patch(node, offer);
  return role.withdraw_inventory ? withdrawing_patch(node) : std::nullopt;
}

AgentReport report_of(const Standing& standing) {
  return {.driver_version = standing.driver_version,
          .driver_trouble = standing.driver_trouble,
          .standing_by = standing.why_standing_by()};
}

}  // namespace

Result<> Publisher::publish(const kube::Node& node, const Standing& standing, const Offer& offer,
                            Instant now) {
  announce(node, standing);
  const std::optional<std::string> inventory = inventory_patch(node, standing.role, offer);
  const std::optional<std::string> patch = inventory ? inventory : reporting_patch(node, report_of(standing));
  if (patch && (*patch != last_patch_ || now >= repeat_at_) && cluster_.patch_node_status(*patch)) {
    last_patch_ = *patch;
    repeat_at_ = now + kRepeatPause;
  }
  // Only people read the report, so it holds nothing up.
  if (!inventory) return {};
  const std::string failure = cluster_.node_patch_failure();
  return failure.empty() ? fail("the inventory is on its way")
                         : fail("cannot publish the inventory: {}", failure);
}

void Publisher::announce(const kube::Node& node, const Standing& standing) {
  for (const auto& [reason, note, warning] : news(announced_, standing)) {
    spdlog::log(warning ? spdlog::level::warn : spdlog::level::info, "{}: {}", reason, note);
    cluster_.record({.regarding = {.kind = "Node", .name = node.meta.name, .uid = node.meta.uid},
                     .type = warning ? kube::Event::Type::kWarning : kube::Event::Type::kNormal,
                     .reason = reason,
                     .action = "OfferCards",
                     .note = note});
  }
  announced_ = standing;
}

}  // namespace gpushare::agent

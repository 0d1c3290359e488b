#include "agent/app/publisher.h"

#include <spdlog/spdlog.h>

#include "agent/core/patches.h"

namespace gpushare::agent {
namespace {

// It bounds the writes when they are refused, or when something keeps undoing them.
constexpr std::chrono::seconds kRepeatPause{2};

std::optional<std::string> patch_due(const kube::Node& node, const Standing& standing) {
  if (standing.role.kind == Role::Kind::kServing) return publishing_patch(node, standing.cards);
  return standing.role.withdraw_inventory ? withdrawing_patch(node) : std::nullopt;
}

}  // namespace

Result<> Publisher::publish(const kube::Node& node, const Standing& standing, Instant now) {
  announce(node, standing);
  const std::optional<std::string> patch = patch_due(node, standing);
  if (!patch) return {};
  if ((*patch != last_patch_ || now >= repeat_at_) && cluster_.patch_node_status(*patch)) {
    last_patch_ = *patch;
    repeat_at_ = now + kRepeatPause;
  }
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

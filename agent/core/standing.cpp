#include "agent/core/standing.h"

#include <algorithm>

#include "agent/core/roster.h"

namespace gpushare::agent {

const Role& Standing::role_for(std::string_view resource) const {
  const auto other = other_roles.find(resource);
  return other == other_roles.end() ? role : other->second;
}

std::string Standing::why_standing_by() const {
  for (const std::string_view resource : kDeviceResources) {
    if (const Role& each = role_for(resource); each.kind == Role::Kind::kStandingBy) return each.reason;
  }
  return "";
}

std::string why_no_cards(const Standing& standing) {
  if (std::ranges::all_of(standing.gpus, &Gpu::mig)) {
    return standing.driver_trouble.empty() ? "every card is in MIG mode" : standing.driver_trouble;
  }
  const bool any_unit =
      std::ranges::any_of(standing.cards, [](const Card& card) { return card.memory >= kGiB; });
  return any_unit ? "" : "no card has a whole GiB left beside the reserve";
}

}  // namespace gpushare::agent

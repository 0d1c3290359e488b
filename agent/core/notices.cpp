#include "agent/core/notices.h"

#include <fmt/core.h>

#include <algorithm>

#include "allocator/names.h"

namespace gpushare::agent {
namespace {

std::string fault_of(const Card& card, const std::vector<Gpu>& gpus) {
  const auto gpu = std::ranges::find(gpus, card.uuid, &Gpu::uuid);
  return gpu == gpus.end() || gpu->mig ? "pods hold it, and it is no longer there to share" : gpu->fault;
}

// All that is amiss, whether new or not.
std::vector<Notice> troubles(const Standing& standing) {
  std::vector<Notice> notices;
  if (standing.role.kind == Role::Kind::kNoCards) notices.push_back({"NoCards", standing.role.reason});
  if (std::string why = standing.why_standing_by(); !why.empty())
    notices.push_back({"StandingBy", std::move(why)});
  if (standing.role.kind != Role::Kind::kNoCards && !standing.driver_trouble.empty()) {
    notices.push_back({"DriverTrouble", standing.driver_trouble});
  }
  for (const Gpu& gpu : standing.gpus) {
    if (!gpu.mig) continue;
    notices.push_back({"CardLeftOut", fmt::format("card {} is in MIG mode, and is not shared", gpu.uuid)});
  }
  for (const Card& card : standing.cards) {
    if (card.healthy) continue;
    notices.push_back(
        {"CardUnhealthy", fmt::format("card {} is unhealthy: {}", card.uuid, fault_of(card, standing.gpus))});
  }
  for (const std::string& uuid : standing.held_both_ways) {
    notices.push_back(
        {"CardHeldBothWays",
         fmt::format("card {} is shared, and another device plugin has also handed it out as {}", uuid,
                     names::kWholeGpu)});
  }
  for (const std::string& entry : standing.unknown_cordons) {
    notices.push_back({"UnknownCard", fmt::format("{} lists \"{}\", which is no card of this node",
                                                  names::kCordonedCards, entry)});
  }
  return notices;
}

}  // namespace

std::vector<Notice> news(const Standing& before, const Standing& after) {
  const std::vector<Notice> known = troubles(before);
  std::vector<Notice> notices = troubles(after);
  std::erase_if(notices,
                [&](const Notice& notice) { return std::ranges::find(known, notice) != known.end(); });

  for (const Card& card : after.cards) {
    const auto was = std::ranges::find(before.cards, card.uuid, &Card::uuid);
    if (card.healthy && was != before.cards.end() && !was->healthy) {
      notices.push_back({"CardRecovered", fmt::format("card {} is healthy again", card.uuid), false});
    }
  }
  return notices;
}

}  // namespace gpushare::agent

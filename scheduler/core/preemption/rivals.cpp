#include "scheduler/core/preemption/rivals.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

// The tightest card with room for the share, or else the one that comes closest.
Allocation likeliest_card(const Ledger& ledger, MiB share) {
  std::optional<std::size_t> best;
  const auto distance = [&](std::size_t slot) {
    const MiB spare = ledger.room(slot) - share;
    return std::pair(spare < MiB(0), std::abs(spare.count()));
  };
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
    if (!best || distance(slot) < distance(*best)) best = slot;
  }
  return best ? Allocation{ledger.id_of(*best)} : Allocation{};
}

// A nomination names only a node. After a restart, or when another scheduler made it, the card is the one
// that will have room once the terminating pods are gone.
void infer_cards(std::vector<PodInfo>& nominees, const NodeState& node) {
  const auto lacks_card = [](const PodInfo& nominee) { return nominee.share() && nominee.cards.empty(); };
  if (std::ranges::none_of(nominees, lacks_card)) return;

  NodeState future = node;
  future.remove_if([](const PodInfo& pod) { return pod.leaving(); });
  for (const PodInfo& nominee : nominees) {
    if (!lacks_card(nominee)) future.add(nominee);
  }
  for (PodInfo& nominee : nominees) {
    if (!lacks_card(nominee)) continue;
    nominee.cards = likeliest_card(future.cards(), nominee.share()->per_card);
    future.add(nominee);
  }
}

}  // namespace

std::vector<PodInfo> rivals_of(const PodInfo& pod, const NodeState& node) {
  std::vector<PodInfo> rivals;
  for (const PodInfo* nominee : node.nominees()) {
    const auto is_nominee = [&](const PodInfo* placed) { return placed->uid() == nominee->uid(); };
    // One whose bind is under way holds its room already.
    if (nominee->spec().priority >= pod.spec().priority && std::ranges::none_of(node.pods(), is_nominee)) {
      rivals.push_back(*nominee);
    }
  }
  // The largest have the fewest cards to choose from.
  std::ranges::stable_sort(rivals, std::greater(),
                           [](const PodInfo& rival) { return rival.shared_memory(); });
  infer_cards(rivals, node);
  std::erase_if(rivals, [&](const PodInfo& rival) { return rival.uid() == pod.uid(); });
  return rivals;
}

}  // namespace gpushare::scheduler

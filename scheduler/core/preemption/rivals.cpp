#include "scheduler/core/preemption/rivals.h"

#include <algorithm>

#include "allocator/policies/measures.h"

namespace gpushare::scheduler {
namespace {

// The tightest cards with room for the request, or else those that come closest.
Allocation likeliest_cards(const Ledger& ledger, const GpuRequest& request) {
  if (std::ssize(ledger.cards()) < request.cards) return {};
  const auto distance = [&](std::size_t slot) {
    const MiB spare =
        ledger.room(slot) - (request.exclusive ? ledger.cards()[slot].memory : request.per_card);
    return std::pair(spare < MiB(0), std::abs(spare.count()));
  };
  return ledger.ids_of(cheapest_cards(ledger, ~CardSet(), request.cards, distance));
}

// A nomination names only a node. After a restart, or when another scheduler made it, the card is the one
// that will have room once the terminating pods are gone.
void infer_cards(std::vector<PodInfo>& nominees, const NodeState& node) {
  const auto lacks_card = [&](const PodInfo& nominee) {
    return nominee.demand.gpu && nominee.cards.empty() &&
           (nominee.share() || node.cards().inventory().whole_cards);
  };
  if (std::ranges::none_of(nominees, lacks_card)) return;

  NodeState future = node;
  future.remove_if([](const PodInfo& pod) { return pod.leaving(); });
  for (const PodInfo& nominee : nominees) {
    if (!lacks_card(nominee)) future.add(nominee);
  }
  for (PodInfo& nominee : nominees) {
    if (!lacks_card(nominee)) continue;
    nominee.cards = likeliest_cards(future.cards(), *nominee.demand.gpu);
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

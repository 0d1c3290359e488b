#include "agent/core/handover.h"

#include <algorithm>

#include "agent/core/tenants.h"
#include "allocator/annotations.h"
#include "allocator/demand.h"

namespace gpushare::agent {
namespace {

bool is_admitted(const kube::Pod& pod) { return pod.started && !pod.finished(); }

}  // namespace

std::vector<MissingRecord> missing_records(const std::vector<kube::Pod>& pods, const Roster& roster,
                                           const std::vector<Card>& cards, WallTime now) {
  const Ledger ledger(Inventory{.cards = cards});
  std::vector<MissingRecord> missing;
  for (const kube::Pod& pod : pods) {
    const Allocation held = listed_cards(pod, roster, cards);
    if (!is_admitted(pod) || held.empty()) continue;
    if (std::ranges::is_permutation(held, recorded_allocation(pod), {}, &CardId::uuid, &CardId::uuid))
      continue;
    missing.push_back({&pod, allocation_annotations(pod, demand_of(pod).gpu, held, ledger, now)});
  }
  return missing;
}

std::vector<std::string> held_both_ways(const std::vector<kube::Pod>& pods, const Roster& roster,
                                        const std::vector<Card>& cards) {
  const Ledger ledger = book_pods(cards, pods, roster, is_admitted);
  std::vector<std::string> uuids;
  for (std::size_t slot = 0; slot < cards.size(); ++slot) {
    if (ledger.is_shared(slot) && whole_holder(cards[slot], pods, roster, cards, is_admitted) != nullptr) {
      uuids.push_back(cards[slot].uuid);
    }
  }
  return uuids;
}

}  // namespace gpushare::agent

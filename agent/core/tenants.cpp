#include "agent/core/tenants.h"

#include <algorithm>

#include "allocator/annotations.h"
#include "allocator/demand.h"
#include "allocator/names.h"

namespace gpushare::agent {

const ListedPod* find_listed(const Roster& roster, const kube::Pod& pod) {
  const auto found = std::ranges::find_if(roster, [&](const ListedPod& listed) { return listed.is(pod); });
  return found == roster.end() ? nullptr : &*found;
}

bool has_own_record(const kube::Pod& pod) {
  return !pod.meta.annotations.get(names::kAllocation).empty() && !recorded_allocation(pod).empty();
}

Ledger book_pods(std::vector<Card> cards, const std::vector<kube::Pod>& pods,
                 const std::function<bool(const kube::Pod&)>& counts) {
  Ledger ledger(Inventory{.cards = std::move(cards)});
  for (const kube::Pod& pod : pods) {
    if (pod.finished() || !counts(pod)) continue;
    if (const Demand demand = demand_of(pod); demand.gpu) ledger.book(*demand.gpu, recorded_allocation(pod));
  }
  return ledger;
}

}  // namespace gpushare::agent

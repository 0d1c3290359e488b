#include "agent/core/guard.h"

#include "allocator/annotations.h"

namespace gpushare::agent {

Result<Card> guard(const Scene& scene, const kube::Pod& pod, const GpuRequest& request) {
  const Allocation recorded = recorded_allocation(pod);
  if (recorded.size() != 1) return fail("it asks for one card, and {} are recorded on it", recorded.size());

  const Ledger ledger = book_pods(scene.cards, scene.pods,
                                  [&](const kube::Pod& other) { return scene.came_before(other, pod); });
  const std::optional<std::size_t> slot = ledger.slot_of(recorded.front());
  if (!slot) {
    const auto& [index, uuid] = recorded.front();
    return fail("its card {} is not on this node", uuid.empty() ? std::to_string(index) : uuid);
  }
  const Card& card = ledger.cards()[*slot];
  if (!card.healthy) return fail("its card {} is unhealthy", card.uuid);
  if (ledger.room(*slot) < request.per_card) {
    return fail("its {} GiB would overfill card {}, which has {} of {} free",
                to_whole_units(request.per_card), card.uuid, to_whole_units(ledger.room(*slot)),
                to_whole_units(card.memory));
  }
  return card;
}

}  // namespace gpushare::agent

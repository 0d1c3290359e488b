#include "agent/core/guard.h"

#include <algorithm>

#include "agent/core/tenants.h"
#include "allocator/annotations.h"
#include "allocator/holds.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

// The slot of a card that is here and healthy, and that none of the pods that `counts` picks has whole.
Result<std::size_t> open_slot(const CardId& wanted, const Ledger& ledger, const Scene& scene,
                              const PodFilter& counts) {
  const std::optional<std::size_t> slot = ledger.slot_of(wanted);
  if (!slot) {
    return fail("its card {} is not on this node",
                wanted.uuid.empty() ? std::to_string(wanted.index) : wanted.uuid);
  }
  const Card& card = ledger.cards()[*slot];
  if (!card.healthy) return fail("its card {} is unhealthy", card.uuid);
  if (const kube::Pod* holder = whole_holder(card, scene.pods, scene.roster, scene.cards, counts)) {
    return fail("its card {} is held whole by pod {}", card.uuid, holder->meta.full_name());
  }
  return *slot;
}

Error lack_of_room(const Ledger& ledger, std::size_t slot, const GpuRequest& request) {
  const Card& card = ledger.cards()[slot];
  if (ledger.is_shared(slot) && request.exclusive) return fail("its card {} is shared", card.uuid);
  if (request.exclusive) return fail("its card {} may be in use by a pod whose cards are unknown", card.uuid);
  if (ledger.room(slot) >= request.per_card) return fail("its card {} has no share slot left", card.uuid);
  return fail("its {} would overfill card {}, which has {} of {} free", share_text(request), card.uuid,
              amount_text(ledger.room(slot), request.resource()),
              amount_text(card.memory, request.resource()));
}

}  // namespace

Result<std::vector<Card>> guard(const Scene& scene, const kube::Pod& pod, const GpuRequest& request) {
  const PodFilter came_before = [&](const kube::Pod& other) { return scene.came_before(other, pod); };
  const Ledger ledger = book_pods(scene.cards, scene.pods, scene.roster, came_before);
  const CardSet with_room = ledger.cards_with_room(request);
  CardSet slots;
  for (const CardId& recorded : recorded_allocation(pod)) {
    const Result<std::size_t> slot = open_slot(recorded, ledger, scene, came_before);
    if (!slot) return slot.error();
    if (!with_room[*slot]) return lack_of_room(ledger, *slot, request);
    slots.set(*slot);
  }
  if (size_of(slots) != request.cards) {
    return fail("the number of its cards is {}, and its record has {}", request.cards, size_of(slots));
  }
  return cards_in(ledger, slots);
}

Result<std::vector<Card>> guard_hold(const Scene& scene, const kube::Pod& hold) {
  const Result<std::size_t> slot = open_slot(
      {.uuid = std::string(held_card(hold))}, Ledger(Inventory{.cards = scene.cards}), scene,
      [&](const kube::Pod& other) { return scene.came_before(other, hold) || has_own_record(other); });
  if (!slot) return slot.error();
  return std::vector{scene.cards[*slot]};
}

Result<std::vector<Card>> cards_for_container(const std::vector<Card>& cards, const Choice& choice) {
  const std::vector<std::string> ids = preferred_ids(choice, cards);
  std::vector<Card> own = cards;
  std::erase_if(own, [&](const Card& card) { return std::ranges::find(ids, card.uuid) == ids.end(); });
  if (std::ssize(own) == choice.units) return own;
  return fail("the kubelet offers it {} and not {} of its own cards, {}: a hold or another pod has them",
              join(choice.available, ", "), choice.units, join(uuids_of(cards), ", "));
}

}  // namespace gpushare::agent

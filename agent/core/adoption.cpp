#include "agent/core/adoption.h"

#include "allocator/annotations.h"
#include "allocator/card_choice.h"

namespace gpushare::agent {
namespace {

constexpr std::string_view kAdvice =
    "set spec.schedulerName to gpushare-scheduler, which waits for a card with room";

Allocation choose_card(const Ledger& ledger, const kube::Pod& pod, const GpuRequest& request,
                       const Policy& policy) {
  if (const Allocation foreign = recorded_allocation(pod); foreign.size() == 1) {
    const std::optional<std::size_t> slot = ledger.slot_of(foreign.front());
    if (slot && ledger.room(*slot) >= request.per_card) return {ledger.id_of(*slot)};
  }
  return pick_cards(policy, {.cards = ledger}, {.gpu = request}, ledger.cards_with_room(request));
}

}  // namespace

Result<Adoption> adopt(const Scene& scene, const kube::Pod& pod, const GpuRequest& request,
                       const Policy& policy, WallTime now) {
  std::vector<Card> cards = scene.cards;
  apply_cordons(scene.node, cards);
  const Ledger ledger = book_pods(std::move(cards), scene.pods, [&](const kube::Pod& other) {
    return scene.came_before(other, pod) || has_own_record(other);
  });
  if (size_of(ledger.cards_with_room(request)) < request.cards) {
    return fail("it came with no card, and none has room for {} GiB (the largest free share is {}): {}",
                to_whole_units(request.per_card), to_whole_units(ledger.largest_room()), kAdvice);
  }
  const Allocation chosen = choose_card(ledger, pod, request, policy);
  const std::optional<std::size_t> slot = ledger.slot_of(chosen.front());
  GPUSHARE_CHECK(slot);
  return Adoption{ledger.cards()[*slot], allocation_annotations(pod, request, chosen, ledger, now)};
}

std::string adoption_note(const Card& card) {
  return fmt::format("Given card {} ({}) by the node, as gpushare-scheduler did not place the pod: {}",
                     card.index, card.uuid, kAdvice);
}

}  // namespace gpushare::agent

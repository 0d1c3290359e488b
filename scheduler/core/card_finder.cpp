#include "scheduler/core/card_finder.h"

#include "scheduler/core/holds.h"

namespace gpushare::scheduler {
namespace {

// A pod whose wishes cannot be read is vetoed before any card is looked for.
CardWishes wishes_of(const PodInfo& pod) {
  Result<CardWishes> wishes = read_card_wishes(*pod.object);
  return wishes ? *std::move(wishes) : CardWishes{};
}

}  // namespace

CardFinder::CardFinder(const PodInfo& pod)
    : pod_(pod), request_(pod.demand.gpu.value()), wishes_(wishes_of(pod)), search_(request_, wishes_) {}

CardSearch::Found CardFinder::find(const NodeState& node) const {
  if (request_.exclusive) return search_.on(node.cards());
  return search_.on(node.cards(), taken_by_replicas(node) | lacking_a_pod_slot_for_holds(node));
}

CardSet CardFinder::taken_by_replicas(const NodeState& node) const {
  CardSet taken;
  if (!wishes_.separate_cards) return taken;
  for (const PodInfo* other : node.pods()) {
    if (other->share() == nullptr || !keep_apart(*pod_.object, *other->object)) continue;
    taken |= node.cards().slots_of(other->cards) ? node.cards().set_of(other->cards) : ~CardSet();
  }
  return taken;
}

// The first share of a card brings a hold, which is a pod too.
CardSet CardFinder::lacking_a_pod_slot_for_holds(const NodeState& node) const {
  const Ledger& cards = node.cards();
  if (!cards.inventory().whole_cards) return {};
  const std::int64_t spare = node.room().allocatable.get("pods") - node.room().pods - 1;
  if (spare >= std::ssize(cards.cards())) return {};
  const CardSet held = holds_on(node).present;
  const CardSet shared = shared_cards(cards);
  return spare - size_of(shared & ~held) >= request_.cards ? CardSet() : ~(held | shared);
}

}  // namespace gpushare::scheduler

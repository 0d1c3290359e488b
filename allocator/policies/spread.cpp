#include "allocator/policies/spread.h"

#include "allocator/policies/measures.h"

namespace gpushare {
namespace {

double card_load(const Ledger& cards, std::size_t slot) {
  return fraction(cards.booked(slot) + cards.unattributed(), cards.cards()[slot].memory);
}

std::size_t emptiest_slot(const Ledger& cards, MiB share) {
  return cheapest_slot(cards, share, [&](std::size_t slot) { return card_load(cards, slot); });
}

}  // namespace

Cost Spread::node_cost(const NodeRoom& node, const Demand& demand) const {
  if (!demand.gpu) return {host_load(node), static_cast<double>(node.pods)};
  if (demand.gpu->exclusive) return {-free_whole_cards(node), host_load(node)};
  const std::size_t slot = emptiest_slot(node.cards, demand.gpu->per_card);
  return {card_load(node.cards, slot), share_load(node), host_load(node)};
}

Allocation Spread::choose_cards(const Ledger& cards, const GpuRequest& share) const {
  return {cards.id_of(emptiest_slot(cards, share.per_card))};
}

}  // namespace gpushare

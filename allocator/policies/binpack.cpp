#include "allocator/policies/binpack.h"

#include "allocator/policies/measures.h"

namespace gpushare {
namespace {

std::size_t tightest_slot(const Ledger& cards, MiB share) {
  return cheapest_slot(cards, share, [&](std::size_t slot) { return cards.room(slot); });
}

}  // namespace

Cost Binpack::node_cost(const NodeRoom& node, const Demand& demand) const {
  if (!demand.gpu) return {-host_load(node)};
  if (demand.gpu->exclusive) return {free_whole_cards(node), -host_load(node)};
  const MiB room = node.cards.room(tightest_slot(node.cards, demand.gpu->per_card));
  return {static_cast<double>(room.count()), -share_load(node), -host_load(node)};
}

Allocation Binpack::choose_cards(const Ledger& cards, const GpuRequest& share) const {
  return {cards.id_of(tightest_slot(cards, share.per_card))};
}

}  // namespace gpushare

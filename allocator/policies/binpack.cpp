#include "allocator/policies/binpack.h"

#include "allocator/policies/measures.h"

namespace gpushare {

Cost Binpack::node_cost(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  if (!demand.gpu) return {-host_load(node)};
  if (demand.gpu->exclusive) return {free_whole_cards(node), -host_load(node)};
  const double room = sum_over(node.cards, choose_cards(node, demand, usable), room_in(node.cards));
  return {room, -share_load(node), -host_load(node)};
}

CardSet Binpack::choose_cards(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  return cheapest_cards(node.cards, usable, demand.gpu->cards, room_in(node.cards));
}

}  // namespace gpushare

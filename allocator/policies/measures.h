#pragma once

#include <optional>

#include "allocator/names.h"
#include "allocator/node_room.h"

// What the policies have in common.
namespace gpushare {

// Of the cards with room for `share`, the one of least `cost(slot)`. A tie goes to the lowest index.
template <typename SlotCost>
std::size_t cheapest_slot(const Ledger& cards, MiB share, const SlotCost& cost) {
  std::optional<std::size_t> best;
  for (std::size_t slot = 0; slot < cards.cards().size(); ++slot) {
    if (cards.room(slot) >= share && (!best || cost(slot) < cost(*best))) best = slot;
  }
  GPUSHARE_CHECK(best);
  return *best;
}

// How full a node is, from 0 to 1, by its shares and by its CPU and memory.
inline double share_load(const NodeRoom& node) {
  return fraction(node.cards.total_shared(), node.cards.total_memory());
}

inline double host_load(const NodeRoom& node) {
  return (fraction(node.requested.cpu(), node.allocatable.cpu()) +
          fraction(node.requested.memory(), node.allocatable.memory())) /
         2;
}

inline double free_whole_cards(const NodeRoom& node) {
  return static_cast<double>(node.allocatable.get(names::kWholeGpu) - node.requested.get(names::kWholeGpu));
}

}  // namespace gpushare

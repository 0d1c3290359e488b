#include "tests/fuzz/books.h"

#include <cmath>

#include "allocator/annotations.h"
#include "allocator/card_choice.h"
#include "allocator/card_search.h"
#include "allocator/policies/market.h"

namespace gpushare::fuzz {
namespace {

void check_booking(NodeRoom& room, const kube::Pod& pod, const Demand& demand) {
  const Ledger before = room.cards;
  room.book(demand, recorded_allocation(pod));
  std::size_t free_cards = 0;
  for (std::size_t slot = 0; slot < before.cards().size(); ++slot) {
    GPUSHARE_CHECK(room.cards.room(slot) >= MiB(0) && room.cards.room(slot) <= before.room(slot));
    GPUSHARE_CHECK(before.room(slot) <= before.cards()[slot].memory);
    free_cards += room.cards.is_free(slot) ? 1 : 0;
  }
  const bool holds_memory = demand.gpu && (demand.gpu->exclusive || demand.gpu->per_card > MiB(0));
  GPUSHARE_CHECK(!holds_memory || free_cards == 0 || free_cards < before.cards().size());
}

void check_placement(const Policy& policy, const NodeRoom& room, kube::Pod pod, const Demand& demand,
                     const CardSet& usable) {
  for (const double term : policy.node_cost(room, demand, usable)) GPUSHARE_CHECK(!std::isnan(term));
  const Allocation allocation = pick_cards(policy, room, demand, usable);
  const CardSet chosen = room.cards.set_of(allocation);
  GPUSHARE_CHECK(size_of(chosen) == demand.gpu->cards && (chosen & ~usable).none());

  Ledger after = room.cards;
  after.book(*demand.gpu, allocation);
  for (std::size_t slot = 0; slot < after.cards().size(); ++slot) {
    GPUSHARE_CHECK(!chosen[slot] || !after.is_overfilled(slot));
  }
  for (const auto& [key, value] : allocation_annotations(pod, demand.gpu, allocation, room.cards, {})) {
    pod.meta.annotations.set(key, value);
  }
  GPUSHARE_CHECK(recorded_allocation(pod) == allocation);
}

void check_newcomer(const NodeRoom& room, const kube::Pod& pod, const Demand& demand) {
  if (!validate_gpu_request(pod, demand.resources) || !demand.gpu) return;
  GPUSHARE_CHECK(demand.gpu->exclusive || demand.gpu->per_card > MiB(0));
  const CardWishes wishes = *read_card_wishes(pod);
  const auto [usable, lack] = CardSearch(*demand.gpu, wishes).on(room.cards);
  if (lack != CardSearch::Lack::kNothing) return;

  check_placement(Market({.nodes = {&room}, .requests = {&demand}, .turnover = 1}), room, pod, demand,
                  usable);
  for (const std::string& name : policy_names())
    check_placement(**make_policy(name), room, pod, demand, usable);
}

}  // namespace

void check_books(const kube::Node& node, const std::vector<kube::Pod>& pods) {
  const Result<Inventory> inventory = read_inventory(node);
  NodeRoom room{.allocatable = node.allocatable, .cards = Ledger(inventory ? *inventory : Inventory())};
  GPUSHARE_CHECK(room.cards.cards().size() <= kMostCards);
  for (const kube::Pod& pod : pods) {
    const Demand demand = demand_of(pod);
    GPUSHARE_CHECK(!demand.gpu || (demand.gpu->cards >= 1 && demand.gpu->cards <= kMostCards));
    pod.bound() ? check_booking(room, pod, demand) : check_newcomer(room, pod, demand);
  }
}

}  // namespace gpushare::fuzz

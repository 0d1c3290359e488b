#include "allocator/ledger.h"

#include <algorithm>

namespace gpushare {

Ledger::Ledger(Inventory inventory) : hardware_(std::make_shared<const Hardware>(std::move(inventory))) {
  for (const Card& card : cards()) total_memory_ += card.memory;
  clear();
}

void Ledger::clear() {
  uses_.assign(cards().size(), {});
  unattributed_ = total_shared_ = MiB(0);
  unattributed_slots_ = 0;
  unknown_card_held_whole_ = false;
  measure_room();
  largest_possible_ = largest_room_;
}

void Ledger::book(const GpuRequest& request, const Allocation& allocation) {
  total_shared_ += request.total();
  if (const auto slots = slots_of(allocation)) {
    for (const std::size_t slot : *slots) {
      Use& use = uses_[slot];
      use.booked += request.exclusive ? cards()[slot].memory : request.on_each_of(slots->size());
      use.slots += request.slots;
      use.shared |= !request.exclusive;
    }
    unknown_card_held_whole_ |= request.exclusive && std::ssize(*slots) < request.cards;
  } else {
    unattributed_ += request.total();
    unattributed_slots_ += request.slots;
    unknown_card_held_whole_ |= request.exclusive;
  }
  measure_room();
}

MiB Ledger::left_in_all() const {
  const std::optional<MiB>& limit = inventory().total_limit;
  return limit ? std::max(*limit - total_shared_, MiB(0)) : MiB(kMaxAmount);
}

CardSet Ledger::cards_with_room(const GpuRequest& request) const {
  CardSet roomy;
  if (request.total() > left_in_all()) return roomy;
  const int spare_slots = inventory().share_slots - unattributed_slots_ - request.slots;
  for (std::size_t slot = 0; slot < uses_.size(); ++slot) {
    const Use& use = uses_[slot];
    const bool fits = request.exclusive ? is_free(slot) : use.room >= request.per_card;
    if (fits && (!request.fine() || use.slots <= spare_slots)) roomy[slot] = true;
  }
  return roomy;
}

std::optional<std::size_t> Ledger::slot_of(const CardId& card) const {
  const auto found = std::ranges::find_if(cards(), [&](const Card& candidate) {
    return card.uuid.empty() || candidate.uuid.empty() ? candidate.index == card.index
                                                       : candidate.uuid == card.uuid;
  });
  if (found == cards().end()) return std::nullopt;
  return found - cards().begin();
}

std::optional<std::vector<std::size_t>> Ledger::slots_of(const Allocation& allocation) const {
  if (allocation.empty()) return std::nullopt;
  std::vector<std::size_t> slots;
  for (const CardId& card : allocation) {
    const std::optional<std::size_t> slot = slot_of(card);
    if (!slot) return std::nullopt;
    if (std::ranges::find(slots, *slot) == slots.end()) slots.push_back(*slot);
  }
  return slots;
}

Allocation Ledger::ids_of(const CardSet& slots) const {
  Allocation allocation;
  for (std::size_t slot = 0; slot < uses_.size(); ++slot) {
    if (slots[slot]) allocation.push_back(id_of(slot));
  }
  return allocation;
}

CardSet Ledger::set_of(const Allocation& allocation) const {
  CardSet slots;
  for (const CardId& card : allocation) {
    if (const std::optional<std::size_t> slot = slot_of(card)) slots.set(*slot);
  }
  return slots;
}

void Ledger::measure_room() {
  largest_room_ = MiB(0);
  for (std::size_t slot = 0; slot < uses_.size(); ++slot) {
    const Card& card = cards()[slot];
    const MiB left = std::min(card.memory - uses_[slot].booked - unattributed_, left_in_all());
    const bool in_service = card.healthy && !card.cordoned && !unknown_card_held_whole_;
    uses_[slot].room = in_service ? std::max(left, MiB(0)) : MiB(0);
    largest_room_ = std::max(largest_room_, uses_[slot].room);
  }
}

}  // namespace gpushare

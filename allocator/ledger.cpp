#include "allocator/ledger.h"

#include <algorithm>

namespace gpushare {

Ledger::Ledger(Inventory inventory) : inventory_(std::make_shared<const Inventory>(std::move(inventory))) {
  for (const Card& card : cards()) total_memory_ += card.memory;
  clear();
}

void Ledger::clear() {
  booked_.assign(cards().size(), MiB(0));
  unattributed_ = total_shared_ = MiB(0);
  unknown_card_held_whole_ = false;
  largest_room_ = largest_possible_ = find_largest_room();
}

void Ledger::book(const GpuRequest& request, const Allocation& allocation) {
  total_shared_ += request.total();
  if (const auto slots = slots_of(allocation)) {
    const MiB share = request.on_each_of(slots->size());
    for (const std::size_t slot : *slots) booked_[slot] += request.exclusive ? cards()[slot].memory : share;
    unknown_card_held_whole_ |= request.exclusive && std::ssize(*slots) < request.cards;
  } else {
    unattributed_ += request.total();
    unknown_card_held_whole_ |= request.exclusive;
  }
  largest_room_ = find_largest_room();
}

std::optional<std::size_t> Ledger::slot_of(const CardId& card) const {
  const auto found = std::ranges::find_if(cards(), [&](const Card& candidate) {
    return card.uuid.empty() || candidate.uuid.empty() ? candidate.index == card.index
                                                       : candidate.uuid == card.uuid;
  });
  if (found == cards().end()) return std::nullopt;
  return found - cards().begin();
}

MiB Ledger::room(std::size_t slot) const {
  const Card& card = cards()[slot];
  if (!card.healthy || card.cordoned || unknown_card_held_whole_) return MiB(0);
  MiB left = card.memory - booked_[slot] - unattributed_;
  if (inventory_->total_limit) left = std::min(left, *inventory_->total_limit - total_shared_);
  return std::max(left, MiB(0));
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

MiB Ledger::find_largest_room() const {
  MiB largest;
  for (std::size_t slot = 0; slot < booked_.size(); ++slot) largest = std::max(largest, room(slot));
  return largest;
}

}  // namespace gpushare

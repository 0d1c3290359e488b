#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "allocator/allocation.h"
#include "allocator/gpu_request.h"
#include "allocator/inventory.h"
#include "allocator/link_table.h"

namespace gpushare {

// What is booked on each card of one node. It records what pods hold, fitting or not, and in doubt errs
// towards full. Sums stop at the limit of their type and so cannot be undone: when a pod leaves, clear
// the ledger and book the rest again.
//
// A slot is a card's position in cards().
class Ledger {
 public:
  Ledger() : Ledger(Inventory{}) {}
  explicit Ledger(Inventory inventory);

  void book(const GpuRequest& request, const Allocation& allocation);
  void clear();

  const Inventory& inventory() const { return hardware_->inventory; }
  const std::vector<Card>& cards() const { return inventory().cards; }
  const LinkTable& links() const { return hardware_->links; }
  std::optional<std::size_t> slot_of(const CardId& card) const;
  // Nothing unless it names cards, and all are here.
  std::optional<std::vector<std::size_t>> slots_of(const Allocation& allocation) const;
  CardId id_of(std::size_t slot) const { return {cards()[slot].index, cards()[slot].uuid}; }
  Allocation ids_of(const CardSet& slots) const;
  // Those of its cards that are here.
  CardSet set_of(const Allocation& allocation) const;

  // Known to be on this card.
  MiB booked(std::size_t slot) const { return uses_[slot].booked; }
  bool is_overfilled(std::size_t slot) const { return booked(slot) > cards()[slot].memory; }
  // Some pod has a share of it.
  bool is_shared(std::size_t slot) const { return uses_[slot].shared; }
  // Shares whose card is unknown. They count against every card.
  MiB unattributed() const { return unattributed_; }
  MiB total_shared() const { return total_shared_; }
  // What the node's own limit leaves for all further shares together. Endless where it has none.
  MiB left_in_all() const;
  MiB total_memory() const { return total_memory_; }

  // The largest share that this card can still take.
  MiB room(std::size_t slot) const { return uses_[slot].room; }
  // It is in service, and no pod has any of it or might have.
  bool is_free(std::size_t slot) const { return room(slot) > MiB(0) && room(slot) == cards()[slot].memory; }
  // The cards that could each be one of the request's.
  CardSet cards_with_room(const GpuRequest& request) const;
  // The largest share that some card can take now, and could take if the node were empty.
  MiB largest_room() const { return largest_room_; }
  MiB largest_possible() const { return largest_possible_; }

 private:
  struct Hardware {
    explicit Hardware(Inventory offered) : inventory(std::move(offered)), links(inventory.cards) {}
    Inventory inventory;
    LinkTable links;
  };
  struct Use {
    MiB booked;
    MiB room;
    int slots = 0;
    bool shared = false;
  };

  void measure_room();

  std::shared_ptr<const Hardware> hardware_;
  std::vector<Use> uses_;
  int unattributed_slots_ = 0;
  MiB unattributed_;
  bool unknown_card_held_whole_ = false;
  MiB total_shared_;
  MiB total_memory_;
  MiB largest_room_;
  MiB largest_possible_;
};

}  // namespace gpushare

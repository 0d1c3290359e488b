#include "scheduler/core/holds.h"

#include "allocator/holds.h"

namespace gpushare::scheduler {

Holds holds_on(const NodeState& node) {
  Holds holds;
  for (const PodInfo* pod : node.pods()) {
    const std::string_view uuid = held_card(*pod->object);
    if (uuid.empty()) continue;
    const CardSet card = node.cards().set_of({{.index = -1, .uuid = std::string(uuid)}});
    holds.present |= card;
    if (pod->object->status.started && !pod->leaving()) holds.in_force |= card;
  }
  return holds;
}

CardSet shared_cards(const Ledger& cards) {
  CardSet shared;
  for (std::size_t slot = 0; slot < cards.cards().size(); ++slot) shared[slot] = cards.is_shared(slot);
  return shared;
}

}  // namespace gpushare::scheduler

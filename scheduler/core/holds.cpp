#include "scheduler/core/holds.h"

#include <algorithm>

#include "allocator/holds.h"

namespace gpushare::scheduler {

Holds holds_on(const NodeState& node) {
  Holds holds;
  for (const PodInfo* pod : node.pods()) {
    const std::string_view uuid = held_card(*pod->object);
    if (uuid.empty()) continue;
    const CardSet card = node.cards().set_of({{.index = -1, .uuid = std::string(uuid)}});
    holds.present |= card;
    if (pod->object->started && !pod->leaving()) holds.in_force |= card;
  }
  return holds;
}

// The cluster autoscaler may empty a node without cordoning it.
bool is_being_drained(const kube::Node& node) {
  return node.unschedulable || std::ranges::any_of(node.taints, [](const kube::Taint& taint) {
           return taint.key == "ToBeDeletedByClusterAutoscaler";
         });
}

CardSet shared_cards(const Ledger& cards) {
  CardSet shared;
  for (std::size_t slot = 0; slot < cards.cards().size(); ++slot) shared[slot] = cards.is_shared(slot);
  return shared;
}

// A broken card is already out of the node's allocatable, so a hold would take it off a second time.
std::set<std::string_view> cards_to_hold(const NodeState& node) {
  const Ledger& ledger = node.cards();
  std::set<std::string_view> uuids;
  if (!ledger.inventory().whole_cards) return uuids;
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
    if (ledger.is_shared(slot) && ledger.cards()[slot].healthy) uuids.insert(ledger.cards()[slot].uuid);
  }
  return uuids;
}

}  // namespace gpushare::scheduler

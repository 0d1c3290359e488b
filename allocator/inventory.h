#pragma once

#include <optional>
#include <string>
#include <vector>

#include "allocator/gpu_request.h"
#include "allocator/links.h"
#include "common/result.h"
#include "common/units.h"
#include "kubeclient/api/node.h"

namespace gpushare {

struct Card {
  int index = 0;
  std::string uuid;  // Empty on a node that publishes no inventory.
  std::string model;
  MiB memory;
  bool healthy = true;
  bool cordoned = false;  // By an operator. Its pods stay, and it gets no new ones.
  std::optional<int> numa_node;
  std::vector<Link> links;

  bool operator==(const Card&) const = default;
};

// The cards that a node offers for sharing.
struct Inventory {
  std::vector<Card> cards;  // By index.
  // What all shares together may take, where the node allows less than its cards hold.
  std::optional<MiB> total_limit;
  int share_slots = kShareSlotsPerCard;  // On each card.
  // Our agent hands out the whole cards too. If not, another plugin may, and picks them itself.
  bool whole_cards = false;

  bool operator==(const Inventory&) const = default;
};

// From the node's inventory annotation, or else equal cards from its resources. A node that shares
// no GPU has no cards.
Result<Inventory> read_inventory(const kube::Node& node);

// The inventory annotation. It holds no cordons: those are the operator's, and have their own annotation.
std::string inventory_annotation(const std::vector<Card>& cards, bool whole_cards = false);

// The model of the node's cards as its labels give it, for want of an inventory. Empty if they do not.
std::string_view labelled_model(const kube::Node& node);

// Marks the cards that the node's cordon annotation lists. Returns the entries that name no card.
std::vector<std::string> apply_cordons(const kube::Node& node, std::vector<Card>& cards);

}  // namespace gpushare

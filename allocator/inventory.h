#pragma once

#include <optional>
#include <string>
#include <vector>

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

  bool operator==(const Card&) const = default;
};

// The cards that a node offers for sharing.
struct Inventory {
  std::vector<Card> cards;  // By index.
  // What all shares together may take, where the node allows less than its cards hold.
  std::optional<MiB> total_limit;

  bool operator==(const Inventory&) const = default;
};

// From the node's inventory annotation, or else equal cards from its resources. A node that shares
// no GPU has no cards.
Result<Inventory> read_inventory(const kube::Node& node);

// The inventory annotation. It holds no cordons: those are the operator's, and have their own annotation.
std::string inventory_annotation(const std::vector<Card>& cards);

// Marks the cards that the node's cordon annotation lists. Returns the entries that name no card.
std::vector<std::string> apply_cordons(const kube::Node& node, std::vector<Card>& cards);

}  // namespace gpushare

#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "allocator/card_set.h"
#include "allocator/demand.h"
#include "allocator/node_room.h"
#include "common/result.h"

namespace gpushare {

// Lower is better. Each term only breaks the ties of those before it.
using Cost = std::array<double, 3>;

// Chooses among places that have room. A policy ranks; it never refuses.
class Policy {
 public:
  virtual ~Policy() = default;

  // `usable` are the cards that have room and that the pod may have; there are enough. It is empty for a pod
  // that wants no GPU, and for whole cards where another plugin picks them.
  virtual Cost node_cost(const NodeRoom& node, const Demand& demand, const CardSet& usable) const = 0;
  virtual CardSet choose_cards(const NodeRoom& node, const Demand& demand, const CardSet& usable) const = 0;
};

inline constexpr std::string_view kDefaultPolicy = "binpack";

std::vector<std::string> policy_names();
Result<std::shared_ptr<const Policy>> make_policy(std::string_view name);

}  // namespace gpushare

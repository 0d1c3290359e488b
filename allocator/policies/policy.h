#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "allocator/allocation.h"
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

  virtual Cost node_cost(const NodeRoom& node, const Demand& demand) const = 0;

  // The cards for a share, on a node where it fits.
  virtual Allocation choose_cards(const Ledger& cards, const GpuRequest& share) const = 0;
};

inline constexpr std::string_view kDefaultPolicy = "binpack";

std::vector<std::string> policy_names();
Result<std::shared_ptr<const Policy>> make_policy(std::string_view name);

}  // namespace gpushare

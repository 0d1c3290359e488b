#pragma once

#include <unordered_map>
#include <vector>

#include "allocator/policies/card_worth.h"
#include "allocator/policies/policy.h"
#include "allocator/policies/shapes.h"

namespace gpushare {

// Gives what each node has left a value, in MiB of GPU memory, by one survey. A place costs the value that
// the node would lose. docs/packing.md goes through the steps.
class Market final : public Policy {
 public:
  explicit Market(const Survey& survey);

  Cost node_cost(const NodeRoom& node, const Demand& demand, const CardSet& usable) const override;
  CardSet choose_cards(const NodeRoom& node, const Demand& demand, const CardSet& usable) const override;
  bool is_monotonic() const override { return true; }
  CostFloor cost_floor(const NodeRoom& node, const Demand& demand, const CardSet& usable) const override;
  double opening_cost(const NodeRoom& node, MiB room_in_use) const override;

 private:
  struct Buyer {
    Shape shape;
    double price;  // For each MiB that it could use.
  };

  struct Deal {
    Cost cost;
    Spare after;
  };

  Deal deal_on(const NodeRoom& node, const Demand& demand, const CardSet& usable) const;

  void price_cards(const Survey& survey);
  void price_shapes(const Survey& survey);
  void price_reaches(const Survey& survey);

  double worth(MiB card, MiB room) const;
  double worth_taken(const Ledger& cards, std::size_t slot, const GpuRequest& request) const;
  double gap_bonus(double squared_gaps) const;
  Spare spare_on(const NodeRoom& node) const;
  Spare spare_after(Spare spare, const Ledger& cards, const Demand& demand, const CardSet& chosen) const;
  double value(const Spare& spare) const;
  double remembered_value(const Spare& spare) const;
  double scarcity(const NodeRoom& node) const;
  double memory_of(const NodeRoom& node) const;

  double turnover_;
  double typical_card_;
  double largest_card_;
  double capacity_ = 0;
  std::vector<CardWorth> cards_;
  std::vector<Buyer> buyers_;
  std::unordered_map<const NodeRoom*, double> scarcity_;
  // Empty nodes are alike, and the others change seldom. A place holds the last value that hashed to it.
  mutable std::vector<std::pair<Spare, double>> values_;
};

}  // namespace gpushare

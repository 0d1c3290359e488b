#include "cli/nodes/totals.h"

namespace gpushare::cli {

Totals::Totals(const std::vector<Occupancy>& nodes) {
  for (const Occupancy& occupancy : nodes) {
    capacity += occupancy.total_capacity();
    booked += occupancy.total_booked();
    available += occupancy.total_available();
    fine |= occupancy.has_fine_shares;
    for (std::size_t slot = 0; slot < occupancy.by_slot.size(); ++slot) {
      const Card& card = occupancy.node->cards().cards()[slot];
      // Only an inventory says what the unit is.
      if (card.uuid.empty()) unit = "units";
      if (occupancy.available(slot).exact <= largest_share.exact) continue;
      largest_share = occupancy.available(slot);
      largest_at = fmt::format("card {} of {}", card.index, occupancy.node->name());
    }
  }
}

}  // namespace gpushare::cli

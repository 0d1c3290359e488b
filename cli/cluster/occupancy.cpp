#include "cli/cluster/occupancy.h"

#include <algorithm>
#include <iterator>

namespace gpushare::cli {

Occupancy::Occupancy(const scheduler::NodeState& node) : node(&node), by_slot(node.cards().cards().size()) {
  std::ranges::copy_if(node.pods(), std::back_inserter(pods),
                       [](const scheduler::PodInfo* pod) { return pod->demand.gpu.has_value(); });
  std::ranges::sort(pods, {}, [](const scheduler::PodInfo* pod) { return pod->meta().full_name(); });
  for (const scheduler::PodInfo* pod : pods) {
    if (const auto slots = node.cards().slots_of(pod->cards)) {
      for (const std::size_t slot : *slots) by_slot[slot].push_back(pod);
    } else {
      without_card.push_back(pod);
    }
  }
}

MiB Occupancy::total_available() const {
  MiB sum;
  for (std::size_t slot = 0; slot < by_slot.size(); ++slot)
    sum += from_units(to_whole_units(available(slot)));
  const std::optional<MiB>& limit = node->cards().inventory().total_limit;
  return limit ? std::clamp(*limit - node->cards().total_shared(), MiB(0), sum) : sum;
}

Result<std::vector<Occupancy>> sharing_nodes(const scheduler::ClusterView& view, const std::string& only) {
  std::vector<Occupancy> nodes;
  for (const scheduler::NodeState* node : view.nodes()) {
    const bool shares = !node->cards().cards().empty() || !node->inventory_error().empty();
    if (shares && (only.empty() || node->name() == only)) nodes.emplace_back(*node);
  }
  if (only.empty() || !nodes.empty()) return nodes;
  if (view.find_node(only) != nullptr) return fail("node {} shares no GPU", only);
  return fail("there is no node \"{}\" (see --help for the commands)", only);
}

std::string why_no_card(const scheduler::PodInfo& pod) {
  if (pod.share() == nullptr) return "it has whole cards from another device plugin";
  if (!pod.cards.empty()) return "its recorded card is no longer on the node";
  if (pod.spec().scheduler_name == "default-scheduler")
    return "it has no schedulerName, so no card was chosen for it";
  return "it was bound with no card recorded, as by nodeName or by another scheduler";
}

}  // namespace gpushare::cli

#include "scheduler/core/decide.h"

#include "allocator/card_choice.h"
#include "scheduler/core/filter.h"
#include "scheduler/core/preferences/preferences.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {
namespace {

// Lower is better, and each field only breaks the ties of those before it.
struct Rank {
  int times_failed = 0;
  std::size_t unit = 0;
  double dislike = 0;
  bool wastes_gpu_node = false;
  Connectivity lack_of_links;
  Cost cost{};

  auto operator<=>(const Rank&) const = default;
};

Scores total_preference(const PodInfo& pod, const ClusterView& view, const Nodes& nodes) {
  Scores total(nodes.size());
  for (const auto& [score, weight] : kPreferences) {
    const Scores scores = score(pod, view, nodes);
    for (std::size_t i = 0; i < scores.size(); ++i) total[i] += weight * scores[i];
  }
  return total;
}

Connectivity lack_of_links(const NodeState& node, const PodInfo& pod, const CardSet& usable) {
  if (!pod.demand.gpu) return {};
  const Connectivity best = node.cards().links().best_connectivity(usable, pod.demand.gpu->cards);
  return {-best.weakest, -best.total};
}

// A tie goes to the first, and nodes are in the order of their names.
const NodeState& best_of(const Nodes& nodes, const PodInfo& pod, const ClusterView& view, Filter& filter,
                         const Policy& policy) {
  const Scores preference = total_preference(pod, view, nodes);
  const std::optional<Tiers> tiers = Tiers::of(pod, view);
  std::size_t best = 0;
  Rank best_rank;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeState& node = *nodes[i];
    const auto failed = pod.failed_nodes.find(node.name());
    const CardSet usable = filter.usable_cards(node);
    const Rank rank{.times_failed = failed != pod.failed_nodes.end() ? failed->second : 0,
                    .unit = tiers ? tiers->unit_of(node).value_or(0) : 0,
                    .dislike = -preference[i],
                    .wastes_gpu_node = !pod.demand.gpu && node.has_gpus(),
                    .lack_of_links = lack_of_links(node, pod, usable),
                    .cost = policy.node_cost(node.room(), pod.demand, usable)};
    if (i == 0 || rank < best_rank) {
      best = i;
      best_rank = rank;
    }
  }
  return *nodes[best];
}

// Room that was freed for the pod is taken without a look at the rest.
Nodes feasible_nodes(const PodInfo& pod, const ClusterView& view, Filter& filter, Refusals& refusals) {
  const PodInfo* nominee = view.find_nominee(pod.uid());
  const NodeState* nominated = nominee != nullptr ? view.find_node(nominee->node) : nullptr;
  if (Refusals ignored; nominated != nullptr && filter.admits(*nominated, ignored)) return {nominated};

  Nodes feasible;
  for (const NodeState* node : view.nodes()) {
    if (filter.admits(*node, refusals)) feasible.push_back(node);
    if (!feasible.empty()) refusals.clear();
  }
  return feasible;
}

// A nominee takes the cards that were cleared or held for it, if it still can.
Allocation cards_for(const PodInfo& pod, const NodeState& node, const ClusterView& view, Filter& filter,
                     const Policy& policy) {
  CardSet usable = filter.usable_cards(node);
  if (usable.none()) return {};
  const int count = pod.demand.gpu->cards;
  if (const PodInfo* nominee = view.find_nominee(pod.uid());
      nominee != nullptr && nominee->node == node.name()) {
    const Ledger& ledger = node.cards();
    const CardSet kept = usable & ledger.set_of(nominee->cards);
    const bool linked =
        !filter.wishes()->nvlink || count == 1 || ledger.links().best_connectivity(kept, count).all_nvlink();
    if (size_of(kept) == count && linked) usable = kept;
  }
  return pick_cards(card_policy(*filter.wishes(), node.object(), policy), node.room(), pod.demand, usable);
}

}  // namespace

WakeOn NoFit::wake_on() const {
  if (objection) return objection->reason->wake_on;
  WakeOn wake_on{.on_node = kNodeAdded | kNodeRemoved};
  for (const Refusal& refusal : refusals) wake_on |= refusal.reason->wake_on;
  return wake_on;
}

Decision decide(const ClusterView& view, const PodInfo& pod, const Settings& settings) {
  Filter filter(pod, view);
  NoFit no_fit{.node_count = view.nodes().size(), .objection = filter.objection()};
  if (no_fit.objection) return no_fit;
  const Nodes feasible = feasible_nodes(pod, view, filter, no_fit.refusals);
  if (feasible.empty()) return no_fit;

  const CardWishes* wishes = filter.wishes();
  const Policy& policy = wishes != nullptr && wishes->policy != nullptr ? *wishes->policy : *settings.policy;
  const NodeState& node = best_of(feasible, pod, view, filter, policy);
  return Placement{.node = &node,
                   .cards = cards_for(pod, node, view, filter, policy),
                   .volumes = VolumePlanner(*pod.object, view.catalog()).plan(node, no_fit.refusals)};
}

}  // namespace gpushare::scheduler

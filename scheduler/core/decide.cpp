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

MiB room_on(const Ledger& ledger, const CardSet& cards) {
  MiB room;
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot)
    room += cards[slot] ? ledger.room(slot) : MiB(0);
  return room;
}

// None where the rules are sure to refuse the pod for want of cards. It must depend on nothing but the node,
// the demand and the pod's wishes, by which it is remembered.
std::optional<Quote> quote_of(const NodeState& node, const Demand& demand, Filter& filter,
                              const Policy& policy) {
  const Ledger& ledger = node.cards();
  const bool picks_cards = filter.picks_cards_on(node);
  if (picks_cards && ledger.largest_room() < demand.gpu->per_card) return std::nullopt;
  if (!demand.gpu)
    return Quote{.floor = policy.cost_floor(node.room(), demand, {}), .room = room_on(ledger, ~CardSet())};

  const CardSet usable = filter.usable_cards(node);
  if (picks_cards && usable.none()) return std::nullopt;
  const Connectivity links = ledger.links().best_connectivity(usable, demand.gpu->cards);
  return Quote{.lack_of_links = {-links.weakest, -links.total},
               .floor = policy.cost_floor(node.room(), demand, usable),
               .room = room_on(ledger, usable)};
}

// The nodes that may have room, in the order of their names. The rules have not been asked yet.
struct Candidates {
  struct Facts {
    const Glance* glance;
    const Quote* quote;
  };

  Nodes nodes;
  std::vector<Facts> facts;
  MiB room_in_use;

  void add(const NodeState* node, Facts its_facts) {
    nodes.push_back(node);
    facts.push_back(its_facts);
  }
};

// Their quotes are for the GPU request alone if the policy allows, so that pods which differ in the rest
// share them.
Candidates candidates_for(const PodInfo& pod, const ClusterView& view, Filter& filter, const Policy& policy) {
  const Demand quoted = policy.is_monotonic() ? Demand{.gpu = pod.demand.gpu} : pod.demand;
  QuoteBook::Page& page = view.quotes().open(quoted, filter.wishes(), view.nodes().size());
  const MilliCpu cpu = pod.demand.resources.cpu();
  const Bytes memory = pod.demand.resources.memory();
  Candidates candidates;
  candidates.nodes.reserve(page.size());
  candidates.facts.reserve(page.size());
  for (std::size_t i = 0; i < page.size(); ++i) {
    const Glance& glance = view.glances()[i];
    if (cpu > glance.spare_cpu || memory > glance.spare_memory) continue;
    const NodeState* node = view.nodes()[i];
    QuoteBook::Line& line = page[i];
    // What is kept for nominees depends on the pod's priority.
    if (line.revision != glance.revision)
      line = {node->nominees().empty() ? glance.revision : 0, quote_of(*node, quoted, filter, policy)};
    if (!line.quote) continue;
    candidates.add(node, {&glance, &*line.quote});
    if (glance.in_use) candidates.room_in_use += line.quote->room;
  }
  return candidates;
}

// None if no preference tells these nodes apart, and then none tells any of them apart.
Scores total_preference(const PodInfo& pod, const ClusterView& view, const Nodes& nodes) {
  Scores total;
  if (nodes.empty()) return total;
  for (const auto& [score, weight] : kPreferences) {
    const Scores scores = score(pod, view, nodes);
    if (!scores.empty()) total.resize(nodes.size());
    for (std::size_t i = 0; i < scores.size(); ++i) total[i] += weight * scores[i];
  }
  return total;
}

// Preferences are scaled over the nodes that pass the rules, so where there are any, only those are kept.
Scores narrow_to_preferences(Candidates& candidates, const PodInfo& pod, const ClusterView& view,
                             Filter& filter) {
  if (total_preference(pod, view, candidates.nodes).empty()) return {};
  Candidates admitted;
  for (std::size_t i = 0; i < candidates.nodes.size(); ++i) {
    if (filter.admits(*candidates.nodes[i])) admitted.add(candidates.nodes[i], candidates.facts[i]);
  }
  admitted.room_in_use = candidates.room_in_use;
  candidates = std::move(admitted);
  return total_preference(pod, view, candidates.nodes);
}

int times_failed(const PodInfo& pod, const NodeState& node) {
  if (pod.failed_nodes.empty()) return 0;
  const auto failed = pod.failed_nodes.find(node.name());
  return failed != pod.failed_nodes.end() ? failed->second : 0;
}

// A tie goes to the first. A node's rank can only get worse as more is found out about it, so each step is
// taken only for a node that may still win, the dearest last.
const NodeState* best_of(Candidates candidates, const PodInfo& pod, const ClusterView& view, Filter& filter,
                         const Policy& policy) {
  const Scores preference = narrow_to_preferences(candidates, pod, view, filter);
  const std::optional<Tiers> tiers = Tiers::of(pod, view);
  const NodeState* best = nullptr;
  Rank best_rank;
  for (std::size_t i = 0; i < candidates.nodes.size(); ++i) {
    const NodeState& node = *candidates.nodes[i];
    const Glance& glance = *candidates.facts[i].glance;
    const Quote& quote = *candidates.facts[i].quote;
    Rank rank{.times_failed = times_failed(pod, node),
              .unit = tiers ? tiers->unit_of(node).value_or(0) : 0,
              .dislike = preference.empty() ? 0 : -preference[i],
              .wastes_gpu_node = !pod.demand.gpu && glance.has_gpus,
              .lack_of_links = quote.lack_of_links,
              .cost = quote.floor.at(pod.demand.resources.cpu(), pod.demand.resources.memory())};
    const auto may_win = [&] { return best == nullptr || rank < best_rank; };
    if (!may_win()) continue;
    const double opening = glance.in_use ? 0 : policy.opening_cost(node.room(), candidates.room_in_use);
    rank.cost.front() += opening;
    if (!may_win()) continue;
    if (policy.is_monotonic()) {
      rank.cost = policy.node_cost(node.room(), pod.demand, filter.usable_cards(node));
      rank.cost.front() += opening;
    }
    if (!may_win() || !filter.admits(node)) continue;
    best = &node;
    best_rank = rank;
  }
  return best;
}

// Room that was freed for the pod is taken without a look at the rest.
const NodeState* nominated_node(const PodInfo& pod, const ClusterView& view, Filter& filter) {
  const PodInfo* nominee = view.find_nominee(pod.uid());
  const NodeState* node = nominee != nullptr ? view.find_node(nominee->node) : nullptr;
  return node != nullptr && filter.admits(*node) ? node : nullptr;
}

NoFit refusals_of_all(const ClusterView& view, Filter& filter) {
  NoFit no_fit{.node_count = view.nodes().size()};
  no_fit.refusals.reserve(view.nodes().size());
  for (const NodeState* node : view.nodes()) {
    const bool admitted = filter.admits(*node, no_fit.refusals);
    GPUSHARE_CHECK(!admitted);
  }
  return no_fit;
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
  if (filter.objection()) return NoFit{.node_count = view.nodes().size(), .objection = filter.objection()};

  const std::shared_ptr<const Policy>& informed = view.informed(settings.policy);
  const CardWishes* wishes = filter.wishes();
  const Policy& policy = wishes != nullptr && wishes->policy != nullptr ? *wishes->policy : *informed;
  const NodeState* node = nominated_node(pod, view, filter);
  if (node == nullptr) {
    view.quotes().follow(informed);
    node = best_of(candidates_for(pod, view, filter, policy), pod, view, filter, policy);
  }
  if (node == nullptr) return refusals_of_all(view, filter);

  Refusals none;
  return Placement{.node = node,
                   .cards = cards_for(pod, *node, view, filter, policy),
                   .volumes = VolumePlanner(*pod.object, view.catalog()).plan(*node, none)};
}

}  // namespace gpushare::scheduler

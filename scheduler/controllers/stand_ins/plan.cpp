#include "scheduler/controllers/stand_ins/plan.h"

#include <algorithm>

#include "allocator/names.h"
#include "scheduler/controllers/stand_ins/boarding.h"
#include "scheduler/core/holds.h"

namespace gpushare::scheduler {
namespace {

// Each is a requirement in every term of a stand-in's affinity.
constexpr std::size_t kMostAvoidedNodes = 500;

// As other schedulers see it, once the holds that are on their way are there.
std::int64_t cards_seen_as_free(const NodeState& node, bool holds) {
  const std::int64_t free =
      node.room().allocatable.get(names::kWholeGpu) - node.room().requested.get(names::kWholeGpu);
  if (free <= 0 || !holds || !node.cards().inventory().whole_cards) return free;
  return free - size_of(shared_cards(node.cards()) & ~holds_on(node).present);
}

bool would_fit(const StandIn& stand_in, const NodeState& node, std::int64_t free_cards) {
  const kube::Resources& request = stand_in.request;
  const auto has = [&](std::string_view name) {
    const std::int64_t wanted = request.get(name);
    return wanted == 0 || wanted <= node.room().allocatable.get(name) - node.room().requested.get(name);
  };
  return request.get(names::kWholeGpu) <= free_cards && has("cpu") && has("memory") &&
         stand_in.destination.reaches(node.object());
}

// The pods still wait, so these free cards are of no use to them. The autoscaler would put a stand-in there.
// A node stays avoided when its card is taken: a stand-in that was remade each time would never be old enough
// for the autoscaler to act on.
void keep_off_present_nodes(StandInPlan& plan, const NodeNames& avoided_before, const Core& core) {
  if (plan.stand_ins.empty()) return;
  for (const std::string& name : avoided_before) {
    if (core.view().find_node(name) != nullptr) plan.avoided_nodes.insert(name);
  }
  for (const NodeState* node : core.view().nodes()) {
    const std::int64_t free = cards_seen_as_free(*node, core.settings().holds);
    const auto fits = [&](const StandIn& stand_in) { return would_fit(stand_in, *node, free); };
    if (free > 0 && plan.avoided_nodes.size() < kMostAvoidedNodes &&
        std::ranges::any_of(plan.stand_ins, fits))
      plan.avoided_nodes.insert(node->name());
  }
  for (const std::string& name : plan.avoided_nodes) {
    const kube::Node& node = core.view().find_node(name)->object();
    for (StandIn& stand_in : plan.stand_ins) {
      if (stand_in.destination.reaches(node)) stand_in.destination.avoided_nodes.push_back(name);
    }
  }
}

}  // namespace

StandInPlan plan_stand_ins(const Core& core, const Pools& pools, const NodeNames& avoided_before, int most,
                           WallTime now) {
  const std::vector<Cohort> cohorts = waiting_cohorts(core.queue(), core.view());
  StandInPlan plan;
  Boarding boarding(core.view(), pools, now);
  std::vector<Load> loads;
  for (const Passenger& passenger : boarding.passengers_of(cohorts)) {
    if (std::ranges::any_of(loads, [&](Load& load) { return load.try_to_add(passenger); })) continue;
    plan.capped = std::ssize(loads) == most;
    if (plan.capped) break;
    loads.emplace_back(passenger);
  }
  plan.provisional = boarding.is_provisional();
  plan.work = boarding.work();
  for (const Cohort& cohort : cohorts) plan.work += std::ssize(cohort);
  for (const Load& load : loads) plan.stand_ins.push_back({load.request(), load.destination()});
  keep_off_present_nodes(plan, avoided_before, core);
  return plan;
}

}  // namespace gpushare::scheduler

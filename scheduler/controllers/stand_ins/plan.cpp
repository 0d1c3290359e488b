#include "scheduler/controllers/stand_ins/plan.h"

#include <algorithm>

#include "allocator/names.h"
#include "scheduler/controllers/stand_ins/boarding.h"
#include "scheduler/core/holds.h"

namespace gpushare::scheduler {
namespace {

// As other schedulers see it, once the holds that are on their way are there.
std::int64_t free_whole_cards(const NodeState& node, bool holds) {
  const std::int64_t free =
      node.room().allocatable.get(names::kWholeGpu) - node.room().requested.get(names::kWholeGpu);
  if (free <= 0 || !holds || !node.cards().inventory().whole_cards) return free;
  return free - size_of(shared_cards(node.cards()) & ~holds_on(node).present);
}

// The pods still wait, so these free cards are of no use to them. The autoscaler would put a stand-in there.
void keep_off_present_nodes(std::vector<StandIn>& stand_ins, const Core& core) {
  if (stand_ins.empty()) return;
  for (const NodeState* node : core.view().nodes()) {
    const std::int64_t free = free_whole_cards(*node, core.settings().holds);
    if (free <= 0) continue;
    for (auto& [request, destination] : stand_ins) {
      if (request.get(names::kWholeGpu) <= free && destination.reaches(node->object()))
        destination.avoided_nodes.push_back(node->name());
    }
  }
}

}  // namespace

StandInPlan plan_stand_ins(const Core& core, const Pools& pools, int most, WallTime now) {
  const std::vector<Cohort> cohorts = waiting_cohorts(core.queue(), core.view());
  StandInPlan plan{.pods_wait = !cohorts.empty()};
  Boarding boarding(core.view(), pools, now);
  std::vector<Load> loads;
  for (const Passenger& passenger : boarding.passengers_of(cohorts)) {
    if (std::ranges::any_of(loads, [&](Load& load) { return load.try_to_add(passenger); })) continue;
    plan.capped = std::ssize(loads) == most;
    if (plan.capped) break;
    loads.emplace_back(passenger);
  }
  for (const Load& load : loads) plan.stand_ins.push_back({load.request(), load.destination()});
  keep_off_present_nodes(plan.stand_ins, core);
  return plan;
}

}  // namespace gpushare::scheduler

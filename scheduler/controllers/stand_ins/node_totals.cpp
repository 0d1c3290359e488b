#include "scheduler/controllers/stand_ins/node_totals.h"

#include <algorithm>

#include "scheduler/core/filter.h"
#include "scheduler/core/rules/resource_policy.h"

namespace gpushare::scheduler {
namespace {

bool has_total_for(const kube::Resources& wanted, const NodeRoom& room, const kube::Resources& promised) {
  const auto has = [&](std::string_view name, std::int64_t amount) {
    return amount == 0 || amount <= room.allocatable.get(name) -
                                        saturating_add(room.requested.get(name), promised.get(name));
  };
  return std::ranges::all_of(wanted.others(),
                             [&](const auto& each) { return has(each.name, each.amount); }) &&
         has("cpu", wanted.cpu().count()) && has("memory", wanted.memory().count());
}

// The autoscaler knows nothing of ResourcePolicies.
bool passes_its_filters(Filter& filter, const NodeState& node) {
  Refusals refusals;
  return filter.admits(node, refusals) || std::ranges::all_of(refusals, [](const Refusal& refusal) {
           return is_of_resource_policy(*refusal.reason);
         });
}

}  // namespace

NodeTotals::Verdict NodeTotals::place(const Cohort& cohort) {
  const kube::Resources& wanted = cohort.front()->demand.resources;
  const PodInfo pod = wanting_nothing(*cohort.front());
  Filter filter(pod, view_);
  filter.ask_every_rule();
  Verdict verdict;
  if (filter.objection()) return verdict;
  for (const NodeState* node : view_.nodes()) {
    if (verdict.overlooked == cohort.size()) break;
    if (!has_total_for(wanted, node->room(), {}) || !passes_its_filters(filter, *node)) continue;
    verdict.fits_alone = true;
    kube::Resources& promised = promised_[node];
    while (verdict.overlooked < cohort.size() && has_total_for(wanted, node->room(), promised)) {
      promised += wanted;
      ++verdict.overlooked;
    }
  }
  return verdict;
}

}  // namespace gpushare::scheduler

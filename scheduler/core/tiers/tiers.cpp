#include "scheduler/core/tiers/tiers.h"

#include <algorithm>

#include "scheduler/core/tiers/membership.h"

namespace gpushare::scheduler {
namespace {

using MoveOn = kube::ResourcePolicy::MoveOn;

// Finding a group means going through all the cluster's pods, which most policies can do without.
std::vector<UnitUse> uses_that_matter(const kube::ResourcePolicy& policy, const PodInfo& pod,
                                      const ClusterView& view) {
  const bool matter = policy.move_on == MoveOn::kLackResourceAndNoTerminating ||
                      std::ranges::any_of(policy.units, &kube::ResourcePolicy::Unit::is_capped);
  return matter ? group_beside(*pod.object, policy, view).uses : std::vector<UnitUse>(policy.units.size());
}

}  // namespace

std::optional<Tiers> Tiers::of(const PodInfo& pod, const ClusterView& view) {
  const kube::ResourcePolicy* policy = policy_of(*pod.object, view.catalog());
  if (policy == nullptr) return std::nullopt;
  return Tiers(*policy, pod, view);
}

Tiers::Tiers(const kube::ResourcePolicy& policy, const PodInfo& pod, const ClusterView& view)
    : policy_(&policy) {
  const std::vector<UnitUse> uses = uses_that_matter(policy, pod, view);
  // By the pod's age, so that a restart of the scheduler does not begin the wait anew.
  WallTime patience_ends = pod.meta().created;
  while (units_reached_ < policy.units.size() && units_reached_ <= pod.last_unit) {
    const std::size_t index = units_reached_++;
    const kube::ResourcePolicy::Unit& unit = policy.units[index];
    if (!unit.is_of_nodes()) continue;
    const std::int64_t vacancies = uses[index].vacancies(unit, pod.demand.resources);
    if (vacancies > 0) open_.push_back({index, &unit, vacancies});

    const bool below_its_cap = unit.is_capped() && vacancies > 0;
    if (policy.move_on == MoveOn::kExceedMax && below_its_cap) return;
    if (policy.move_on == MoveOn::kLackResourceAndNoTerminating && uses[index].has_terminating_pod) return;
    if (policy.move_on == MoveOn::kTimeoutOrExceedMax && below_its_cap) {
      patience_ends += std::chrono::duration_cast<WallTime::duration>(policy.timeout);
      if (view.time() >= patience_ends) continue;
      moves_on_at_ = patience_ends;
      return;
    }
  }
}

std::optional<std::size_t> Tiers::unit_of(const NodeState& node) const {
  for (const Open& open : open_) {
    if (open.unit->node_selector.matches(node.labels())) return open.index;
  }
  return std::nullopt;
}

Tiers::Closure Tiers::closure_of(const NodeState& node) const {
  Closure closure = Closure::kInNoUnit;
  for (std::size_t index = 0; index < policy_->units.size(); ++index) {
    const kube::ResourcePolicy::Unit& unit = policy_->units[index];
    if (unit.is_of_nodes() && unit.node_selector.matches(node.labels()))
      closure = index < units_reached_ ? Closure::kAtCap : Closure::kNotYet;
  }
  return closure;
}

}  // namespace gpushare::scheduler

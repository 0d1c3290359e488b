#include "scheduler/core/rules/resource_policy.h"

#include "scheduler/core/rules/rules.h"
#include "scheduler/core/tiers/membership.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {
namespace {

constexpr WakeOn kWhenPolicyChanges{.anywhere = kResourcePolicies};
constexpr WakeOn kWhenUnitsChange{.anywhere = kResourcePolicies | kAnyPodChange | kAnyTopologyChange};

constexpr Reason kUnusablePolicy{"bad_resource_policy", "{0}", kWhenPolicyChanges};
constexpr Reason kInNoUnit{
    "in_no_unit", "node(s) were in no unit of ResourcePolicy {0}", {kNodeLabels, kResourcePolicies}};
constexpr Reason kUnitAtCap{"unit_at_cap", "node(s) were in a unit of ResourcePolicy {0} that is at its cap",
                            kWhenUnitsChange};
constexpr Reason kLaterUnit{"later_unit",
                            "node(s) were in a later unit of ResourcePolicy {0} than the pod may try yet",
                            kWhenUnitsChange};

const Reason& reason_for(Tiers::Closure closure) {
  if (closure == Tiers::Closure::kInNoUnit) return kInNoUnit;
  return closure == Tiers::Closure::kAtCap ? kUnitAtCap : kLaterUnit;
}

}  // namespace

bool is_of_resource_policy(const Reason& reason) {
  return &reason == &kInNoUnit || &reason == &kUnitAtCap || &reason == &kLaterUnit;
}

std::optional<Objection> resource_policy_veto(const PodInfo& pod, const ClusterView& view) {
  const kube::ResourcePolicy* policy = policy_of(*pod.object, view.catalog());
  if (policy == nullptr) return std::nullopt;
  if (!policy->unsupported.empty()) {
    return Objection{&kUnusablePolicy, fmt::format("ResourcePolicy {} has {}, which is not supported",
                                                   policy->meta.name, policy->unsupported)};
  }
  for (const std::string& label : policy->match_label_keys) {
    if (pod.meta().labels.contains(label)) continue;
    return Objection{&kUnusablePolicy,
                     fmt::format("ResourcePolicy {} groups its pods by the label {}: give the pod that label",
                                 policy->meta.name, label)};
  }
  return std::nullopt;
}

std::unique_ptr<Check> resource_policy_rule(const PodInfo& pod, const ClusterView& view) {
  std::optional<Tiers> tiers = Tiers::of(pod, view);
  if (!tiers) return nullptr;
  return check_each_node([tiers = *std::move(tiers)](const NodeState& node, Refusals& refusals) {
    if (!tiers.unit_of(node))
      refusals.push_back({&reason_for(tiers.closure_of(node)), tiers.policy().meta.name});
  });
}

}  // namespace gpushare::scheduler

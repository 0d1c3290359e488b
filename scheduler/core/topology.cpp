#include "scheduler/core/topology.h"

#include <algorithm>

namespace gpushare::scheduler {

std::int64_t DomainCounts::at(const NodeState& node) const {
  const auto value = by_value_.empty() ? std::nullopt : node.labels().find(key_);
  if (!value) return 0;
  const auto found = by_value_.find(*value);
  return found != by_value_.end() ? found->second : 0;
}

void DomainCounts::add(const NodeState& node, std::int64_t amount) {
  const std::optional<std::string_view> value = node.labels().find(key_);
  if (!value) return;
  by_value_[*value] += amount;
  total_ += amount;
}

std::int64_t TopologyCounts::at(const NodeState& node) const {
  std::int64_t sum = 0;
  for (const DomainCounts& counts : by_key_) sum += counts.at(node);
  return sum;
}

void TopologyCounts::add(std::string_view key, const NodeState& node, std::int64_t amount) {
  const auto found = std::ranges::find(by_key_, key, &DomainCounts::key);
  (found != by_key_.end() ? *found : by_key_.emplace_back(key)).add(node, amount);
}

bool term_matches(const kube::PodAffinityTerm& term, const kube::ObjectMeta& pod, const ClusterView& view) {
  if (!term.pods || !term.pods->matches(pod.labels)) return false;
  if (std::ranges::find(term.namespaces, pod.ns) != term.namespaces.end()) return true;
  if (!term.namespace_selector) return false;
  const auto* ns = view.catalog().find<kube::Namespace>(pod.ns);
  return ns != nullptr ? term.namespace_selector->matches(ns->meta.labels)
                       : term.namespace_selector->matches({});
}

bool own_term_matches(const kube::PodAffinityTerm& term, const kube::ObjectMeta& pod,
                      const ClusterView& view) {
  if (!term.namespace_selector || !term.namespace_selector->matches({})) return term_matches(term, pod, view);
  return term.pods && term.pods->matches(pod.labels);
}

bool has_spread_labels(const PodInfo& pod, bool hard, const NodeState& node) {
  return std::ranges::all_of(pod.spec().spread, [&](const kube::SpreadConstraint& constraint) {
    return constraint.hard != hard || node.labels().contains(constraint.topology_key);
  });
}

bool spreads_over(const PodInfo& pod, const kube::SpreadConstraint& constraint, const NodeState& node) {
  return has_spread_labels(pod, constraint.hard, node) &&
         (!constraint.honor_node_affinity || pod.spec().selects(node.object())) &&
         (!constraint.honor_taints || pod.spec().repelled_by(node.object()) == nullptr);
}

bool counts_towards(const PodInfo& pod, const kube::SpreadConstraint& constraint, const PodInfo& other) {
  // Here, unlike anywhere else in Kubernetes, an empty selector matches no pod.
  return constraint.pods && !constraint.pods->requirements.empty() && !other.meta().terminating &&
         other.meta().ns == pod.meta().ns && constraint.pods->matches(other.meta().labels);
}

DomainCounts count_spread(const PodInfo& pod, const kube::SpreadConstraint& constraint,
                          const ClusterView& view) {
  DomainCounts counts(constraint.topology_key);
  const auto counted = [&](const PodInfo* other) { return counts_towards(pod, constraint, *other); };
  for (const NodeState* node : view.nodes()) {
    if (spreads_over(pod, constraint, *node)) counts.add(*node, std::ranges::count_if(node->pods(), counted));
  }
  return counts;
}

}  // namespace gpushare::scheduler

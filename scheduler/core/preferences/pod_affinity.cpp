#include <algorithm>

#include "scheduler/core/preferences/preferences.h"
#include "scheduler/core/topology.h"

namespace gpushare::scheduler {
namespace {

void add_own_pulls(const kube::PodAffinity& affinity, int sign, const ClusterView& view,
                   TopologyCounts& pulls) {
  for (const kube::Weighted<kube::PodAffinityTerm>& preferred : affinity.preferred) {
    const int pull = sign * preferred.weight;
    view.for_each_pod([&](const PodInfo& other, const NodeState& node) {
      if (term_matches(preferred.term, other.meta(), view))
        pulls.add(preferred.term.topology_key, node, pull);
    });
  }
}

void add_others_pulls(const PodInfo& pod, const ClusterView& view, TopologyCounts& pulls) {
  for (const auto& [pull, owners] : view.affinities().pulls()) {
    const auto& [term, weight] = pull;
    if (!term_matches(term, pod.meta(), view)) continue;
    for (const PodInfo* owner : owners) {
      if (const NodeState* node = view.find_node(owner->node)) pulls.add(term.topology_key, *node, weight);
    }
  }
}

}  // namespace

Scores prefer_pod_affinity(const PodInfo& pod, const ClusterView& view, const Nodes& nodes) {
  TopologyCounts pulls;
  add_own_pulls(pod.spec().affinity, +1, view, pulls);
  add_own_pulls(pod.spec().anti_affinity, -1, view, pulls);
  add_others_pulls(pod, view, pulls);
  if (pulls.empty()) return {};

  Scores scores;
  for (const NodeState* node : nodes) scores.push_back(static_cast<double>(pulls.at(*node)));
  const auto [worst, best] = std::ranges::minmax(scores);
  if (worst == best) return {};
  for (double& score : scores) score = (score - worst) / (best - worst);
  return scores;
}

}  // namespace gpushare::scheduler

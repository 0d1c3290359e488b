#include "scheduler/core/rules/rules.h"
#include "scheduler/core/topology.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kBarredByNeighbour{
    "others_anti_affinity", "node(s) didn't satisfy existing pods anti-affinity rules", kWhenNeighboursLeave};

class OthersAntiAffinityCheck final : public Check {
 public:
  OthersAntiAffinityCheck(const PodInfo& pod, const ClusterView& view, TopologyCounts bars)
      : pod_(pod), view_(view), bars_(std::move(bars)) {}

  void judge(const NodeState& node, Refusals& refusals) const override {
    if (bars_.at(node) > 0) refusals.push_back({.reason = &kBarredByNeighbour, .eviction_may_help = true});
  }

  void suppose(const PodInfo& other, const NodeState& node, int count) override {
    for (const kube::PodAffinityTerm& term : other.spec().anti_affinity.required) {
      if (term_matches(term, pod_.meta(), view_)) bars_.add(term.topology_key, node, count);
    }
  }

 private:
  const PodInfo& pod_;
  const ClusterView& view_;
  TopologyCounts bars_;
};

}  // namespace

// Anti-affinity works both ways, so it can bar a pod that has none of its own.
std::unique_ptr<Check> others_anti_affinity_rule(const PodInfo& pod, const ClusterView& view) {
  TopologyCounts bars;
  for (const auto& [term, owners] : view.affinities().bars()) {
    if (!term_matches(term, pod.meta(), view)) continue;
    for (const PodInfo* owner : owners) {
      if (const NodeState* node = view.find_node(owner->node)) bars.add(term.topology_key, *node, 1);
    }
  }
  // A nominee may bring a bar of its own.
  if (bars.empty() && view.nominees().empty()) return nullptr;
  return std::make_unique<OthersAntiAffinityCheck>(pod, view, std::move(bars));
}

}  // namespace gpushare::scheduler

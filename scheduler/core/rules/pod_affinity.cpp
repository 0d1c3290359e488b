#include <algorithm>

#include "scheduler/core/rules/rules.h"
#include "scheduler/core/topology.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kNoCompanion{"pod_affinity",
                              "node(s) didn't match pod affinity rules",
                              {.anywhere = kAnyTopologyChange | kNamespaces, .of_peers = kAnyPodChange}};

// As in kube-scheduler, a companion is a pod that matches all the terms, not just one of them.
class PodAffinityCheck final : public Check {
 public:
  PodAffinityCheck(const PodInfo& pod, const ClusterView& view)
      : terms_(pod.spec().affinity.required), view_(view), is_own_companion_(is_companion(pod)) {
    for (const kube::PodAffinityTerm& term : terms_) companions_.emplace_back(term.topology_key);
    view.for_each_pod([&](const PodInfo& other, const NodeState& node) { suppose(other, node, 1); });
  }

  void judge(const NodeState& node, Refusals& refusals) const override {
    // The first of a group of pods that want to be together may go anywhere.
    const bool is_first =
        is_own_companion_ &&
        std::ranges::all_of(companions_, [](const DomainCounts& counts) { return counts.total() == 0; });
    for (const DomainCounts& counts : companions_) {
      if (counts.at(node) > 0 || (is_first && counts.covers(node))) continue;
      return refusals.push_back({.reason = &kNoCompanion, .subject = counts.key()});
    }
  }

  void suppose(const PodInfo& other, const NodeState& node, int count) override {
    if (!is_companion(other)) return;
    for (DomainCounts& counts : companions_) counts.add(node, count);
  }

 private:
  bool is_companion(const PodInfo& other) const {
    return std::ranges::all_of(terms_,
                               [&](const auto& term) { return own_term_matches(term, other.meta(), view_); });
  }

  const std::vector<kube::PodAffinityTerm>& terms_;
  const ClusterView& view_;
  bool is_own_companion_;
  std::vector<DomainCounts> companions_;
};

}  // namespace

std::unique_ptr<Check> pod_affinity_rule(const PodInfo& pod, const ClusterView& view) {
  if (pod.spec().affinity.required.empty()) return nullptr;
  return std::make_unique<PodAffinityCheck>(pod, view);
}

}  // namespace gpushare::scheduler

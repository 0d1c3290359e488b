#include <algorithm>
#include <map>

#include "scheduler/core/rules/rules.h"
#include "scheduler/core/topology.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kTooSkewed{
    "topology_spread",
    "node(s) didn't match pod topology spread constraints",
    {.on_node = kPodRemoved, .anywhere = kAnyTopologyChange | kNodeTaints, .of_peers = kAnyPodChange}};
constexpr Reason kNoSpreadLabel{
    "topology_label",
    "node(s) didn't match pod topology spread constraints (missing required label)",
    {kNodeLabels}};

// The pods of one constraint, domain by domain.
class Skew {
 public:
  Skew(const PodInfo& pod, const kube::SpreadConstraint& constraint, const ClusterView& view)
      : pod_(pod),
        constraint_(constraint),
        counts_(count_spread(pod, constraint, view)),
        self_(constraint.pods && constraint.pods->matches(pod.meta().labels) ? 1 : 0) {
    for (const auto& [value, count] : counts_.domains()) ++domains_by_count_[count];
  }

  std::optional<Refusal> refuse(const NodeState& node) const {
    if (!counts_.covers(node)) return Refusal{.reason = &kNoSpreadLabel, .subject = counts_.key()};
    const std::int64_t skew = counts_.at(node) + self_ - least();
    if (skew <= constraint_.max_skew) return std::nullopt;
    return Refusal{.reason = &kTooSkewed,
                   .subject = counts_.key(),
                   .wanted = skew,
                   .available = constraint_.max_skew,
                   .eviction_may_help = true};
  }

  void suppose(const PodInfo& other, const NodeState& node, int count) {
    if (!counts_towards(pod_, constraint_, other) || !spreads_over(pod_, constraint_, node)) return;
    const std::int64_t before = counts_.at(node);
    if (--domains_by_count_[before] == 0) domains_by_count_.erase(before);
    ++domains_by_count_[before + count];
    counts_.add(node, count);
  }

 private:
  // Too few domains count as if there were one more, and empty.
  std::int64_t least() const {
    return std::ssize(counts_.domains()) < std::max(constraint_.min_domains, 1)
               ? 0
               : domains_by_count_.begin()->first;
  }

  const PodInfo& pod_;
  const kube::SpreadConstraint& constraint_;
  DomainCounts counts_;
  std::map<std::int64_t, int> domains_by_count_;
  int self_;
};

struct TopologySpreadCheck final : Check {
  void judge(const NodeState& node, Refusals& refusals) const override {
    for (const Skew& skew : skews) {
      if (const std::optional<Refusal> refusal = skew.refuse(node)) return refusals.push_back(*refusal);
    }
  }

  void suppose(const PodInfo& other, const NodeState& node, int count) override {
    for (Skew& skew : skews) skew.suppose(other, node, count);
  }

  std::vector<Skew> skews;
};

}  // namespace

std::unique_ptr<Check> topology_spread_rule(const PodInfo& pod, const ClusterView& view) {
  if (std::ranges::none_of(pod.spec().spread, &kube::SpreadConstraint::hard)) return nullptr;
  auto check = std::make_unique<TopologySpreadCheck>();
  for (const kube::SpreadConstraint& constraint : pod.spec().spread) {
    if (constraint.hard) check->skews.emplace_back(pod, constraint, view);
  }
  return check;
}

}  // namespace gpushare::scheduler

#include "scheduler/core/briefing.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

constexpr Changes kWhatPodsMayGoWhere = kAnyTopologyChange | kNodeTaints | kNodeCapacity;

// So many pods change little of what the cluster has left.
std::size_t pod_changes_per_survey(std::size_t nodes) { return std::max<std::size_t>(nodes / 2, 16); }

}  // namespace

void Briefing::notice(Changes what) {
  if ((what & (kPodAdded | kPodRemoved)) != 0) ++pod_changes_;
  nodes_changed_ |= (what & kWhatPodsMayGoWhere) != 0;
}

const std::shared_ptr<const Policy>& Briefing::of(const std::shared_ptr<const Policy>& policy, const Mix& mix,
                                                  const std::vector<const NodeState*>& nodes) {
  if (!policy->learns()) return policy;
  const bool mix_has_grown = mix.size() > mix_size_ + mix_size_ / 4;
  if (policy != policy_ || nodes_changed_ || mix_has_grown ||
      pod_changes_ >= pod_changes_per_survey(nodes.size())) {
    policy_ = policy;
    informed_ = policy->informed_by(mix.survey(nodes));
    pod_changes_ = 0;
    mix_size_ = mix.size();
    nodes_changed_ = false;
  }
  return informed_ ? informed_ : policy_;
}

}  // namespace gpushare::scheduler

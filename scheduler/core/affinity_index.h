#pragma once

#include <map>
#include <unordered_set>

#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// The terms by which placed pods bar, draw or repel newcomers. Replicas share their terms, so a newcomer
// is matched once for each workload rather than once for each pod.
class AffinityIndex {
 public:
  // In no order: use them only for sums.
  using Owners = std::unordered_multiset<const PodInfo*>;
  using Bars = std::map<kube::PodAffinityTerm, Owners>;
  using Pulls = std::map<std::pair<kube::PodAffinityTerm, int>, Owners>;

  void add(const PodInfo& pod);
  void remove(const PodInfo& pod);

  // Required anti-affinity.
  const Bars& bars() const { return bars_; }
  // All other terms, each with its weight, which is negative for anti-affinity.
  const Pulls& pulls() const { return pulls_; }

 private:
  template <typename Edit>
  void edit_terms(const PodInfo& pod, const Edit& edit);

  Bars bars_;
  Pulls pulls_;
};

}  // namespace gpushare::scheduler

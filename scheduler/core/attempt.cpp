#include "scheduler/core/attempt.h"

#include "scheduler/core/tiers/membership.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {

Attempt::Attempt(const ClusterView& view, const PodInfo& waiting, const Settings& settings) : pod_(waiting) {
  if (!preempts_in_early_unit(view, settings)) try_up_to(waiting.last_unit, view, settings);
}

// Under `preemptPolicy: BeforeNextUnit`, a pod would sooner evict others than move on.
bool Attempt::preempts_in_early_unit(const ClusterView& view, const Settings& settings) {
  const kube::ResourcePolicy* policy = policy_of(*pod_.object, view.catalog());
  if (policy == nullptr || !policy->preempt_before_next_unit) return false;
  const Tiers tiers(*policy, pod_, view);
  for (std::size_t step = 0; step + 1 < tiers.open().size(); ++step) {
    try_up_to(tiers.open()[step].index, view, settings);
    // It is not held to the unit in which it fits: a nomination or a failed bind may point to a later one.
    if (placement() != nullptr) return false;
    if (preemption_.clearance) return true;
  }
  return false;
}

void Attempt::try_up_to(std::size_t last_unit, const ClusterView& view, const Settings& settings) {
  pod_.last_unit = last_unit;
  decision_ = decide(view, pod_, settings);
  if (placement() == nullptr) preemption_ = plan_preemption(view, pod_, no_fit(), settings);
}

}  // namespace gpushare::scheduler

#include "scheduler/core/tiers/early_preemption.h"

#include "scheduler/core/preemption/preemption.h"
#include "scheduler/core/tiers/membership.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {

std::optional<PodInfo> held_to_early_unit(const PodInfo& pod, const ClusterView& view,
                                          const Settings& settings) {
  const kube::ResourcePolicy* policy = policy_of(*pod.object, view.catalog());
  if (policy == nullptr || !policy->preempt_before_next_unit) return std::nullopt;
  const Tiers tiers(*policy, pod, view);
  PodInfo held = pod;
  for (std::size_t step = 0; step + 1 < tiers.open().size(); ++step) {
    held.last_unit = tiers.open()[step].index;
    const Decision decision = decide(view, held, settings);
    const auto* no_fit = std::get_if<NoFit>(&decision);
    if (no_fit == nullptr) return std::nullopt;
    if (plan_preemption(view, held, *no_fit, settings).clearance) return held;
  }
  return std::nullopt;
}

}  // namespace gpushare::scheduler

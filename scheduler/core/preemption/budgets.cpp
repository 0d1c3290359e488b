#include "scheduler/core/preemption/budgets.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

// As in kube-scheduler, an empty selector covers no pod, and no selector covers a pod without labels.
bool is_charged_to(const kube::DisruptionBudget& budget, const kube::ObjectMeta& pod) {
  return budget.meta.ns == pod.ns && !pod.labels.empty() && budget.pods &&
         !budget.pods->requirements.empty() && budget.pods->matches(pod.labels) &&
         std::ranges::find(budget.disrupted_pods, pod.name) == budget.disrupted_pods.end();
}

}  // namespace

std::vector<bool> overdraws_budget(const std::vector<const PodInfo*>& pods, const Catalog& catalog) {
  std::vector<bool> overdraws(pods.size());
  catalog.for_each<kube::DisruptionBudget>([&](const kube::DisruptionBudget& budget) {
    int allowed = budget.disruptions_allowed;
    for (std::size_t i = 0; i < pods.size(); ++i) {
      if (is_charged_to(budget, pods[i]->meta()) && --allowed < 0) overdraws[i] = true;
    }
  });
  return overdraws;
}

}  // namespace gpushare::scheduler

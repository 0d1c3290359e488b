#include "scheduler/core/affinity_index.h"

namespace gpushare::scheduler {

template <typename Edit>
void AffinityIndex::edit_terms(const PodInfo& pod, const Edit& edit) {
  // kube-scheduler's hardPodAffinityWeight.
  constexpr int kWeightOfRequired = 1;
  const kube::PodSpec& spec = pod.spec();
  for (const auto& term : spec.anti_affinity.required) edit(bars_, term);
  for (const auto& term : spec.affinity.required) edit(pulls_, std::pair(term, kWeightOfRequired));
  for (const auto& [weight, term] : spec.affinity.preferred) edit(pulls_, std::pair(term, weight));
  for (const auto& [weight, term] : spec.anti_affinity.preferred) edit(pulls_, std::pair(term, -weight));
}

void AffinityIndex::add(const PodInfo& pod) {
  edit_terms(pod, [&](auto& terms, const auto& key) { terms[key].insert(&pod); });
}

void AffinityIndex::remove(const PodInfo& pod) {
  edit_terms(pod, [&](auto& terms, const auto& key) {
    Owners& owners = terms.at(key);
    owners.erase(owners.find(&pod));
    if (owners.empty()) terms.erase(key);
  });
}

}  // namespace gpushare::scheduler

#include <algorithm>
#include <cmath>

#include "scheduler/core/preferences/preferences.h"
#include "scheduler/core/topology.h"

namespace gpushare::scheduler {

// kube-scheduler's formula, for the constraints that say ScheduleAnyway.
Scores prefer_spread(const PodInfo& pod, const ClusterView& view, const Nodes& nodes) {
  if (std::ranges::all_of(pod.spec().spread, &kube::SpreadConstraint::hard)) return {};
  std::vector<std::size_t> labelled;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (has_spread_labels(pod, /*hard=*/false, *nodes[i])) labelled.push_back(i);
  }

  std::vector<double> crowding(nodes.size());
  for (const kube::SpreadConstraint& constraint : pod.spec().spread) {
    if (constraint.hard) continue;
    const DomainCounts counts = count_spread(pod, constraint, view);
    DomainCounts on_offer(constraint.topology_key);
    for (const std::size_t i : labelled) on_offer.add(*nodes[i], 0);
    // A pod weighs more where there are more domains to choose from, and a lenient skew waters it down.
    const double weight = std::log(static_cast<double>(on_offer.domains().size() + 2));
    for (const std::size_t i : labelled) {
      crowding[i] += static_cast<double>(counts.at(*nodes[i])) * weight + constraint.max_skew - 1;
    }
  }

  const double most = std::ranges::max(crowding);
  double least = most;
  for (const std::size_t i : labelled) least = std::min(least, crowding[i]);
  Scores scores(nodes.size());
  for (const std::size_t i : labelled) scores[i] = most > 0 ? (most + least - crowding[i]) / most : 1;
  return scores;
}

}  // namespace gpushare::scheduler

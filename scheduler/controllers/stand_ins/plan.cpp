#include "scheduler/controllers/stand_ins/plan.h"

#include <algorithm>
#include <list>

#include "allocator/names.h"
#include "scheduler/controllers/stand_ins/load.h"
#include "scheduler/controllers/stand_ins/node_totals.h"
#include "scheduler/core/holds.h"

namespace gpushare::scheduler {
namespace {

// How many times one plan may hold a pod against a node. Pods that it does not reach wait for a later one.
constexpr std::int64_t kMostJudgements = 100'000;

// For a pod that the autoscaler acts on by itself. If a stand-in came at once, the two could make different
// pools grow; later it finds the pod's node on its way, or else wakes a pool that the pod cannot.
constexpr Duration kHeadStart = std::chrono::seconds(30);

// The waiting pods that stand-ins are to carry.
class Boarding {
 public:
  Boarding(const ClusterView& view, const Pools& pools, WallTime now)
      : view_(view), pools_(pools), now_(now), totals_(view) {}

  std::vector<Passenger> passengers_of(const std::vector<Cohort>& cohorts) {
    for (const Cohort& cohort : cohorts) {
      if (judgements_ < kMostJudgements) board(cohort);
    }
    std::ranges::sort(passengers_, has_earlier_turn, &Passenger::pod);
    return passengers_;
  }

 private:
  void board(const Cohort& cohort) {
    const PodInfo& first = *cohort.front();
    judgements_ += std::ssize(pools_.all());
    std::optional<Prospect> found =
        prospect_of(first, Destination::of(*first.object, view_.catalog()), pools_, view_);
    if (!found) return;
    const Prospect& prospect = prospects_.emplace_back(*std::move(found));

    judgements_ += std::ssize(view_.nodes());
    const auto [overlooked, fits_alone] = totals_.place(cohort);
    // A pool that has had no node is known to the autoscaler by its whole cards alone.
    const bool understood = first.share() == nullptr || prospect.smallest != nullptr;
    for (std::size_t i = 0; i < cohort.size(); ++i) {
      const PodInfo& pod = *cohort[i];
      const bool counted = understood && i >= overlooked;
      const bool has_head_start = !fits_alone && now_ - pod.meta().created < kHeadStart;
      if (counted && (pod.share() == nullptr || has_head_start)) continue;
      passengers_.push_back({&pod, &prospect, counted});
    }
  }

  const ClusterView& view_;
  const Pools& pools_;
  WallTime now_;
  NodeTotals totals_;
  std::int64_t judgements_ = 0;
  std::list<Prospect> prospects_;
  std::vector<Passenger> passengers_;
};

// As other schedulers see it, once the holds that are on their way are there.
std::int64_t free_whole_cards(const NodeState& node, bool holds) {
  const std::int64_t free =
      node.room().allocatable.get(names::kWholeGpu) - node.room().requested.get(names::kWholeGpu);
  if (free <= 0 || !holds || !node.cards().inventory().whole_cards) return free;
  return free - size_of(shared_cards(node.cards()) & ~holds_on(node).present);
}

// The pods still wait, so these free cards are of no use to them. The autoscaler would put a stand-in there.
void keep_off_present_nodes(std::vector<StandIn>& stand_ins, const Core& core) {
  if (stand_ins.empty()) return;
  for (const NodeState* node : core.view().nodes()) {
    const std::int64_t free = free_whole_cards(*node, core.settings().holds);
    if (free <= 0) continue;
    for (auto& [request, destination] : stand_ins) {
      if (request.get(names::kWholeGpu) <= free && destination.reaches(node->object()))
        destination.avoided_nodes.push_back(node->name());
    }
  }
}

}  // namespace

StandInPlan plan_stand_ins(const Core& core, const Pools& pools, int most, WallTime now) {
  const std::vector<Cohort> cohorts = waiting_cohorts(core.queue(), core.view());
  StandInPlan plan{.pods_wait = !cohorts.empty()};
  Boarding boarding(core.view(), pools, now);
  std::vector<Load> loads;
  for (const Passenger& passenger : boarding.passengers_of(cohorts)) {
    if (std::ranges::any_of(loads, [&](Load& load) { return load.try_to_add(passenger); })) continue;
    plan.capped = std::ssize(loads) == most;
    if (plan.capped) break;
    loads.emplace_back(passenger);
  }
  for (const Load& load : loads) plan.stand_ins.push_back({load.request(), load.destination()});
  keep_off_present_nodes(plan.stand_ins, core);
  return plan;
}

}  // namespace gpushare::scheduler

#include "scheduler/core/preemption/preemption.h"

#include <algorithm>
#include <unordered_set>

#include "allocator/holds.h"

namespace gpushare::scheduler {
namespace {

// Searching a node card by card is costly. Like kube-scheduler, stop at this many that would do, unless
// all of them overdraw a budget.
constexpr int kEnoughClearances = 100;

struct Prospect {
  const NodeState* node = nullptr;
  std::vector<const PodInfo*> evictable;
  bool nominated = false;
  // The least that it could cost: the lowest priority there, or less where a pod is leaving anyway.
  std::int64_t lowest_priority = kMaxAmount;
};

// Until the agent has recorded its cards such a pod closes them all, and would seem to be in everyone's way.
bool awaits_its_whole_cards(const PodInfo& pod, const NodeState& node) {
  return pod.demand.gpu && pod.demand.gpu->exclusive && pod.cards.empty() &&
         node.cards().inventory().whole_cards;
}

bool may_evict(const PodInfo& pod, const PodInfo& other, const NodeState& node, const Settings& settings) {
  return other.spec().priority < pod.spec().priority && !other.spec().mirror && !is_hold(*other.object) &&
         !settings.protects(other.meta().ns) && !awaits_its_whole_cards(other, node);
}

// The nodes on which evictions might help, the most promising first.
std::vector<Prospect> find_prospects(const ClusterView& view, const PodInfo& pod, const NoFit& no_fit,
                                     const Settings& settings) {
  std::unordered_set<const NodeState*> hopeless;
  for (const Refusal& refusal : no_fit.refusals) {
    if (!refusal.eviction_may_help) hopeless.insert(refusal.node);
  }
  const PodInfo* nominee = view.find_nominee(pod.uid());
  std::vector<Prospect> prospects;
  for (const NodeState* node : view.nodes()) {
    if (hopeless.contains(node)) continue;
    Prospect prospect{.node = node, .nominated = nominee != nullptr && nominee->node == node->name()};
    for (const PodInfo* other : node->pods()) {
      if (!may_evict(pod, *other, *node, settings)) continue;
      prospect.evictable.push_back(other);
      const std::int64_t priority = other->leaving() ? -kMaxAmount : other->spec().priority;
      prospect.lowest_priority = std::min(prospect.lowest_priority, priority);
    }
    if (!prospect.evictable.empty()) prospects.push_back(std::move(prospect));
  }
  std::ranges::stable_sort(prospects, {},
                           [](const Prospect& p) { return std::pair(!p.nominated, p.lowest_priority); });
  return prospects;
}

}  // namespace

Preemption plan_preemption(const ClusterView& view, const PodInfo& pod, const NoFit& no_fit,
                           const Settings& settings) {
  using Verdict = Preemption::Verdict;
  if (no_fit.objection || !view.has_pod_below(pod.spec().priority)) return {Verdict::kNobodyToEvict};
  const std::vector<Prospect> prospects = find_prospects(view, pod, no_fit, settings);
  if (prospects.empty()) return {Verdict::kNobodyToEvict};
  if (!settings.preemption) return {Verdict::kTurnedOff};
  if (!pod.spec().may_preempt) return {Verdict::kPodDeclines};

  Filter filter(pod, view);
  NoFit remaining;
  std::optional<Clearance> best;
  int found = 0;
  for (const Prospect& prospect : prospects) {
    std::optional<Clearance> clearance =
        find_victims(pod, *prospect.node, prospect.evictable, view.catalog(), filter, remaining.refusals);
    if (!clearance) continue;
    if (!best || clearance->harm < best->harm) best = std::move(clearance);
    if (best->victims.empty() || (++found >= kEnoughClearances && best->harm.budgets_overdrawn == 0)) break;
  }
  const Verdict verdict = best ? Verdict::kMakesRoom : Verdict::kWouldNotHelp;
  return {verdict, std::move(best), remaining.wake_on()};
}

}  // namespace gpushare::scheduler

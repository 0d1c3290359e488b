#include "scheduler/core/preemption/victims.h"

#include <algorithm>
#include <tuple>

#include "allocator/card_choice.h"
#include "allocator/policies/binpack.h"
#include "scheduler/core/preemption/budgets.h"

namespace gpushare::scheduler {
namespace {

using Pods = std::vector<const PodInfo*>;

WallTime start_of(const PodInfo& pod) { return pod.object->started.value_or(WallTime::max()); }

// The orders in which pods are offered a reprieve. Both go by priority. Among equals, kube-scheduler spares
// the oldest; sparing the smallest instead often ends one large pod in place of several small ones.
bool older_first(const PodInfo* a, const PodInfo* b) {
  if (a->spec().priority != b->spec().priority) return a->spec().priority > b->spec().priority;
  return start_of(*a) != start_of(*b) ? start_of(*a) < start_of(*b) : a->uid() < b->uid();
}

bool smaller_first(const PodInfo* a, const PodInfo* b) {
  const auto size = [](const PodInfo* pod) {
    return std::tuple(pod->shared_memory(), pod->demand.resources.cpu(), pod->demand.resources.memory());
  };
  if (a->spec().priority != b->spec().priority || size(a) == size(b)) return older_first(a, b);
  return size(a) < size(b);
}

// Those that a budget protects go ahead of the rest.
Pods reprieve_order(Pods pods, bool (*before)(const PodInfo*, const PodInfo*), const Catalog& catalog) {
  std::ranges::sort(pods, before);
  const std::vector<bool> is_protected = overdraws_budget(pods, catalog);
  Pods order;
  for (const bool wanted : {true, false}) {
    for (std::size_t i = 0; i < pods.size(); ++i) {
      if (is_protected[i] == wanted) order.push_back(pods[i]);
    }
  }
  return order;
}

Harm harm_of(const Pods& victims, const Catalog& catalog) {
  const std::vector<bool> overdraws = overdraws_budget(victims, catalog);
  Harm harm{.budgets_overdrawn = std::count(overdraws.begin(), overdraws.end(), true),
            .victims = victims.size()};
  for (const PodInfo* victim : victims) {
    const std::int64_t priority = victim->spec().priority;
    harm.priority_sum += priority - std::numeric_limits<std::int32_t>::min();
    std::tie(harm.top_priority, harm.seniority) =
        std::max(std::pair(harm.top_priority, harm.seniority),
                 std::pair(priority, -start_of(*victim).time_since_epoch()));
  }
  return harm;
}

// A card that the pod is to get; the filter sees to it that there are enough others. A pod whose cards we do
// not pick has none to keep free.
using Target = std::optional<std::size_t>;

std::vector<Target> targets_on(const NodeState& emptied, Filter& filter) {
  const CardSet usable = filter.usable_cards(emptied);
  if (usable.none()) return {Target{}};
  std::vector<Target> targets;
  for (std::size_t slot = 0; slot < emptied.cards().cards().size(); ++slot) {
    if (usable[slot]) targets.emplace_back(slot);
  }
  return targets;
}

// Puts the pods back on `trial` one at a time. Each that would not leave room is a victim.
Pods reprieve(const Pods& order, NodeState& trial, const Target& target, Filter& filter) {
  Pods spared;
  Pods victims;
  Refusals ignored;
  for (const PodInfo* other : order) {
    trial.add(*other);
    filter.suppose(*other, trial, +1);
    if ((!target || filter.usable_cards(trial)[*target]) && filter.admits(trial, ignored)) {
      spared.push_back(other);
    } else {
      trial.remove(*other);
      filter.suppose(*other, trial, -1);
      victims.push_back(other);
    }
  }
  for (const PodInfo* other : spared) filter.suppose(*other, trial, -1);
  return victims;
}

std::optional<Clearance> least_harmful(const PodInfo& pod, const NodeState& emptied, Pods candidates,
                                       const Catalog& catalog, Filter& filter) {
  std::erase_if(candidates, [](const PodInfo* other) { return other->leaving(); });
  const std::vector<Target> targets = targets_on(emptied, filter);
  std::vector<Pods> orders = {reprieve_order(candidates, older_first, catalog),
                              reprieve_order(candidates, smaller_first, catalog)};
  if (orders.front() == orders.back()) orders.pop_back();

  std::optional<Clearance> best;
  for (const Target& target : targets) {
    for (const Pods& order : orders) {
      NodeState trial = emptied;
      Pods victims = reprieve(order, trial, target, filter);
      const Harm harm = harm_of(victims, catalog);
      if (best && best->harm <= harm) continue;
      best = Clearance{.victims = std::move(victims), .harm = harm};
      if (target) best->cards = pick_cards(Binpack(), trial.room(), pod.demand, filter.usable_cards(trial));
    }
  }
  return best;
}

}  // namespace

std::optional<Clearance> find_victims(const PodInfo& pod, const NodeState& node, const Pods& evictable,
                                      const Catalog& catalog, Filter& filter, Refusals& refusals) {
  NodeState emptied = node;
  emptied.remove_if(
      [&](const PodInfo& other) { return std::ranges::find(evictable, &other) != evictable.end(); });
  for (const PodInfo* other : evictable) filter.suppose(*other, node, -1);

  const std::size_t before = refusals.size();
  std::optional<Clearance> best;
  if (filter.admits(emptied, refusals)) best = least_harmful(pod, emptied, evictable, catalog, filter);

  for (const PodInfo* other : evictable) filter.suppose(*other, node, +1);
  for (std::size_t i = before; i < refusals.size(); ++i) refusals[i].node = &node;
  if (best) best->node = &node;
  return best;
}

}  // namespace gpushare::scheduler

#include "scheduler/core/preemption/victims.h"

#include <algorithm>
#include <tuple>

#include "scheduler/core/preemption/budgets.h"

namespace gpushare::scheduler {
namespace {

using Pods = std::vector<const PodInfo*>;

WallTime start_of(const PodInfo& pod) { return pod.object->status.started.value_or(WallTime::max()); }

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

// The card that a share is to get. For other pods there is none to keep free.
struct Target {
  std::optional<std::size_t> slot;
  MiB share;

  bool has_room(const NodeState& node, Filter& filter) const {
    return !slot || filter.cards_on_offer(node).room(*slot) >= share;
  }
};

std::vector<Target> targets_on(const NodeState& emptied, const PodInfo& pod, Filter& filter) {
  if (pod.share() == nullptr) return {Target{}};
  std::vector<Target> targets;
  for (std::size_t slot = 0; slot < emptied.cards().cards().size(); ++slot) {
    if (const Target target{slot, pod.share()->per_card}; target.has_room(emptied, filter))
      targets.push_back(target);
  }
  return targets;
}

// Puts the pods back one at a time. Each that would not leave room is a victim.
Pods reprieve(const Pods& order, NodeState trial, const Target& target, Filter& filter) {
  Pods spared;
  Pods victims;
  Refusals ignored;
  for (const PodInfo* other : order) {
    trial.add(*other);
    filter.suppose(*other, trial, +1);
    if (target.has_room(trial, filter) && filter.admits(trial, ignored)) {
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
  const std::vector<Target> targets = targets_on(emptied, pod, filter);
  std::vector<Pods> orders = {reprieve_order(candidates, older_first, catalog),
                              reprieve_order(candidates, smaller_first, catalog)};
  if (orders.front() == orders.back()) orders.pop_back();

  std::optional<Clearance> best;
  for (const Target& target : targets) {
    for (const Pods& order : orders) {
      Pods victims = reprieve(order, emptied, target, filter);
      const Harm harm = harm_of(victims, catalog);
      if (best && best->harm <= harm) continue;
      best = Clearance{.victims = std::move(victims), .harm = harm};
      if (target.slot) best->cards = {emptied.cards().id_of(*target.slot)};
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

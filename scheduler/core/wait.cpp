#include "scheduler/core/wait.h"

namespace gpushare::scheduler {

Wait::Wait(const NoFit& no_fit, WakeOn for_preemption) : wake_on_(no_fit.wake_on()) {
  wake_on_ |= for_preemption;
  for (const Refusal& refusal : no_fit.refusals) learn(refusal);
}

bool Wait::may_end_anywhere(const kube::Pod& pod, const News& news) const {
  return (wake_on_.anywhere & news.what) != 0 ||
         ((wake_on_.of_peers & news.what) != 0 && news.movers.include_peer_of(pod));
}

bool Wait::may_end_on(const PodInfo& pod, const NodeState& node, const News& news) {
  if ((wake_on_.on_node & news.what) == 0) return false;
  const bool only_pods_changed = (news.what & ~kAnyPodChange) == 0;
  if (only_pods_changed && is_barred_from(node) && !news.movers.include_peer_of(*pod.object)) return false;
  if (node.room().may_hold(pod.demand)) return true;
  wake_on_.on_node |= kPodRemoved | kNodeCapacity;
  set_barred(node, false);
  return false;
}

bool Wait::ends_on(const NodeState& node, Filter& filter) {
  if (filter.objection()) {
    wake_on_ |= filter.objection()->reason->wake_on;
    return false;
  }
  Refusals refusals;
  if (filter.admits(node, refusals)) return true;
  set_barred(node, false);
  for (const Refusal& refusal : refusals) learn(refusal);
  return false;
}

void Wait::learn(const Refusal& refusal) {
  const WakeOn& lifted_by = refusal.reason->wake_on;
  wake_on_ |= lifted_by;
  if ((lifted_by.on_node & kAnyPodChange) == 0 || lifted_by.of_peers != 0) set_barred(*refusal.node, true);
}

bool Wait::is_barred_from(const NodeState& node) const {
  return node.number() < barred_.size() && barred_[node.number()];
}

void Wait::set_barred(const NodeState& node, bool barred) {
  if (barred == is_barred_from(node)) return;
  if (node.number() >= barred_.size()) barred_.resize(node.number() + 1);
  barred_[node.number()] = barred;
}

}  // namespace gpushare::scheduler

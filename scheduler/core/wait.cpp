#include "scheduler/core/wait.h"

namespace gpushare::scheduler {

Wait::Wait(const Demand& demand, const NoFit& no_fit, WakeOn for_preemption)
    : wake_on_(no_fit.wake_on()),
      cpu_(demand.resources.cpu()),
      memory_(demand.resources.memory()),
      gpu_(demand.gpu) {
  wake_on_ |= for_preemption;
  for (const Refusal& refusal : no_fit.refusals) learn(refusal);
}

Wait::Prospect Wait::review(const NodeState& node, Changes what) {
  if ((wake_on_.on_node & what) == 0) return Prospect::kNone;
  const bool only_pods_changed = (what & ~kAnyPodChange) == 0;
  if (!node.room().may_hold(cpu_, memory_, gpu_)) {
    wake_on_.on_node |= kPodRemoved | kNodeCapacity;
    if (!only_pods_changed) set_barred(node, false);
    return Prospect::kNone;
  }
  if (!only_pods_changed || !is_barred_from(node)) return Prospect::kOpen;
  return wake_on_.of_peers != 0 ? Prospect::kIfPeerMoved : Prospect::kNone;
}

bool Wait::ask_rules(const NodeState& node, Filter& filter) {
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

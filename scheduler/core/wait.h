#pragma once

#include <vector>

#include "scheduler/core/change.h"
#include "scheduler/core/decide.h"
#include "scheduler/core/filter.h"

namespace gpushare::scheduler {

// What a pod that fits nowhere is waiting for, as learnt from the nodes' refusals. It tells the few changes
// that can help the pod from the many that cannot, without asking the rules.
class Wait {
 public:
  // `for_preemption` is what might let the pod evict others.
  Wait(const NoFit& no_fit, WakeOn for_preemption);

  const WakeOn& wake_on() const { return wake_on_; }

  // Whether it may fit anywhere now, which only a full attempt can tell.
  bool may_end_anywhere(const kube::Pod& pod, const News& news) const;
  // Whether it may fit this node now, after what has changed there. If so, ask ends_on().
  bool may_end_on(const PodInfo& pod, const NodeState& node, const News& news);
  // Asks the rules, and learns from a refusal.
  bool ends_on(const NodeState& node, Filter& filter);

 private:
  void learn(const Refusal& refusal);
  bool is_barred_from(const NodeState& node) const;
  void set_barred(const NodeState& node, bool barred);

  WakeOn wake_on_;
  // By node number: more room there would not help.
  std::vector<bool> barred_;
};

}  // namespace gpushare::scheduler

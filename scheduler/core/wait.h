#pragma once

#include <optional>
#include <vector>

#include "scheduler/core/change.h"
#include "scheduler/core/decide.h"
#include "scheduler/core/filter.h"

namespace gpushare::scheduler {

// What a pod that fits nowhere is waiting for, as learnt from the nodes' refusals. It tells the few changes
// that can help the pod from the many that cannot, without asking the rules.
class Wait {
 public:
  enum class Prospect { kNone, kIfPeerMoved, kOpen };

  // `for_preemption` is what might let the pod evict others.
  Wait(const Demand& demand, const NoFit& no_fit, WakeOn for_preemption);

  const WakeOn& wake_on() const { return wake_on_; }

  // Both learn from what they find. The first tells whether the second is worth its time, after a change to
  // the node; the second, whether the pod fits there.
  Prospect review(const NodeState& node, Changes what);
  bool ask_rules(const NodeState& node, Filter& filter);

 private:
  void learn(const Refusal& refusal);
  bool is_barred_from(const NodeState& node) const;
  void set_barred(const NodeState& node, bool barred);

  WakeOn wake_on_;
  MilliCpu cpu_;
  Bytes memory_;
  std::optional<GpuRequest> gpu_;
  // By node number: more room there would not help.
  std::vector<bool> barred_;
};

}  // namespace gpushare::scheduler

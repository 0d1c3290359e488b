#pragma once

#include <optional>

#include "scheduler/core/decide.h"
#include "scheduler/core/preemption/victims.h"

namespace gpushare::scheduler {

// What evicting pods of lower priority can do for a pod that fits nowhere. It lasts as long as the decision.
struct Preemption {
  enum class Verdict { kNobodyToEvict, kTurnedOff, kPodDeclines, kWouldNotHelp, kMakesRoom };

  Verdict verdict = Verdict::kNobodyToEvict;
  std::optional<Clearance> clearance;
  // What else could let it help: the refusals that remained with all lower pods gone.
  WakeOn wake_on;
};

Preemption plan_preemption(const ClusterView& view, const PodInfo& pod, const NoFit& no_fit,
                           const Settings& settings);

}  // namespace gpushare::scheduler

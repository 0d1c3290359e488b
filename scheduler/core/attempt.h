#pragma once

#include "scheduler/core/decide.h"
#include "scheduler/core/preemption/preemption.h"

namespace gpushare::scheduler {

// One full try of a waiting pod: where it goes, or else what evicting others could do for it. It changes
// nothing, and lasts until the view changes.
class Attempt {
 public:
  Attempt(const ClusterView& view, const PodInfo& waiting, const Settings& settings);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  // As it was tried, which may be held to the early units of its ResourcePolicy.
  const PodInfo& pod() const { return pod_; }
  // Null if it fits nowhere. Only then are the other two there to be read.
  const Placement* placement() const { return std::get_if<Placement>(&decision_); }
  const NoFit& no_fit() const { return std::get<NoFit>(decision_); }
  const Preemption& preemption() const { return preemption_; }

 private:
  bool preempts_in_early_unit(const ClusterView& view, const Settings& settings);
  void try_up_to(std::size_t last_unit, const ClusterView& view, const Settings& settings);

  PodInfo pod_;
  Decision decision_;
  Preemption preemption_;
};

}  // namespace gpushare::scheduler

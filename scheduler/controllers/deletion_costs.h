#pragma once

#include <set>
#include <string>

#include "scheduler/controllers/reconciler.h"
#include "scheduler/core/core.h"

namespace gpushare::scheduler {

// Makes a ReplicaSet scale in from the last unit of a ResourcePolicy, by the pod deletion cost: 0, which is
// the default, in the first unit, and one less in each that follows. Pods that follow no policy cost it
// nothing.
class DeletionCosts {
 public:
  explicit DeletionCosts(const Core& core) : core_(core) {}

  void observe(const kube::Pod& pod);
  void observe(Changes what);

  // For one namespace. That looks at all pods, so the more there are, the longer the pause that follows.
  void plan_if_due(Reconciler& reconciler, Instant now);
  Instant next_wakeup() const { return outdated_.empty() ? kNever : not_before_; }

 private:
  const Core& core_;
  std::set<std::string> namespaces_;  // With a policy, or with a pod that has a cost of ours.
  std::set<std::string> outdated_;
  std::string last_planned_;
  Instant not_before_ = kAtOnce;
};

}  // namespace gpushare::scheduler

#pragma once

#include <memory>
#include <vector>

#include "allocator/policies/policy.h"
#include "scheduler/core/mix.h"

namespace gpushare::scheduler {

// Keeps a policy that learns informed. A survey costs far more than a decision, and so serves many.
class Briefing {
 public:
  void notice(Changes what);

  // What is to decide in the policy's place, which is the policy itself if it has nothing to learn.
  const std::shared_ptr<const Policy>& of(const std::shared_ptr<const Policy>& policy, const Mix& mix,
                                          const std::vector<const NodeState*>& nodes);

 private:
  std::shared_ptr<const Policy> policy_;
  std::shared_ptr<const Policy> informed_;
  std::size_t pod_changes_ = 0;
  std::size_t mix_size_ = 0;
  bool nodes_changed_ = false;
};

}  // namespace gpushare::scheduler

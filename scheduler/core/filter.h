#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "scheduler/core/rules/rule.h"

namespace gpushare::scheduler {

// All the rules, prepared for one pod. It lasts until the pod or the view changes.
class Filter {
 public:
  Filter(const PodInfo& pod, const ClusterView& view);

  // Where there is one, no node need be asked.
  const std::optional<Objection>& objection() const { return objection_; }

  // If not, adds why to `refusals`.
  bool admits(const NodeState& node, Refusals& refusals) const;

 private:
  std::optional<Objection> objection_;
  std::vector<std::unique_ptr<Check>> checks_;
};

}  // namespace gpushare::scheduler

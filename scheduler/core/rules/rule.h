#pragma once

#include <memory>
#include <variant>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/refusal.h"

namespace gpushare::scheduler {

// One rule's test of a node, for one pod. It may refer to the pod and the view.
class Check {
 public:
  virtual ~Check() = default;

  // Adds to `refusals` all that it has against the node.
  virtual void judge(const NodeState& node, Refusals& refusals) const = 0;
};

struct NoBearing {};

// A rule looks at a pod and the view once, so that a pod pays only for the rules that concern it.
using Ruling = std::variant<NoBearing, std::unique_ptr<Check>, Objection>;
using Rule = Ruling (*)(const PodInfo& pod, const ClusterView& view);

// A check that needs no more than a function.
template <typename Judge>
Ruling check_each_node(Judge judge) {
  struct FunctionCheck final : Check {
    explicit FunctionCheck(Judge function) : function(std::move(function)) {}
    void judge(const NodeState& node, Refusals& refusals) const override { function(node, refusals); }
    Judge function;
  };
  return std::make_unique<FunctionCheck>(std::move(judge));
}

}  // namespace gpushare::scheduler

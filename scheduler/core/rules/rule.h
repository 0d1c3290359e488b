#pragma once

#include <memory>
#include <optional>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/refusal.h"

namespace gpushare::scheduler {

// One rule's test of a node, for one pod. It may refer to the pod and the view.
class Check {
 public:
  virtual ~Check() = default;

  // Adds to `refusals` all that it has against the node, which may be a trial copy of the view's.
  virtual void judge(const NodeState& node, Refusals& refusals) const = 0;

  // For a check that counts pods beyond the node in hand: suppose one more (+1) or one fewer (-1).
  virtual void suppose(const PodInfo& /*other*/, const NodeState& /*node*/, int /*count*/) {}
};

// A rule looks at a pod and the view once. It returns null where it has no bearing, so that a pod pays
// only for the rules that concern it.
using Rule = std::unique_ptr<Check> (*)(const PodInfo& pod, const ClusterView& view);

// A rule that needs no node to say no.
using Veto = std::optional<Objection> (*)(const PodInfo& pod, const ClusterView& view);

// A check that needs no more than a function.
template <typename Judge>
std::unique_ptr<Check> check_each_node(Judge judge) {
  struct FunctionCheck final : Check {
    explicit FunctionCheck(Judge function) : function(std::move(function)) {}
    void judge(const NodeState& node, Refusals& refusals) const override { function(node, refusals); }
    Judge function;
  };
  return std::make_unique<FunctionCheck>(std::move(judge));
}

}  // namespace gpushare::scheduler

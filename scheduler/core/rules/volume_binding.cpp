#include "scheduler/core/rules/rules.h"
#include "scheduler/core/volumes/planner.h"

namespace gpushare::scheduler {

std::unique_ptr<Check> volume_binding_rule(const PodInfo& pod, const ClusterView& view) {
  if (pod.spec().claims.empty()) return nullptr;
  return check_each_node([planner = VolumePlanner(*pod.object, view.catalog())](
                             const NodeState& node, Refusals& refusals) { planner.plan(node, refusals); });
}

}  // namespace gpushare::scheduler

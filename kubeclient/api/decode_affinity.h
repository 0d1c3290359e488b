#pragma once

#include "common/json.h"
#include "kubeclient/api/affinity.h"

namespace gpushare::kube {

NodeAffinity decode_node_affinity(json::View affinity);
PodAffinity decode_pod_affinity(json::View affinity, const ObjectMeta& pod);
SpreadConstraint decode_spread_constraint(json::View constraint, const ObjectMeta& pod);

}  // namespace gpushare::kube

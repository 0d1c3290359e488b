#pragma once

#include <vector>

#include "kubeclient/api/meta.h"
#include "kubeclient/api/resources.h"
#include "kubeclient/api/taint.h"

namespace gpushare::kube {

struct Node {
  ObjectMeta meta;
  bool unschedulable = false;
  std::vector<Taint> taints;
  Resources capacity;
  Resources allocatable;
  std::string internal_ip;
};

}  // namespace gpushare::kube

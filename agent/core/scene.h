#pragma once

#include <vector>

#include "agent/core/tenants.h"
#include "allocator/inventory.h"
#include "kubeclient/api/node.h"

namespace gpushare::agent {

// All that an admission is judged on.
struct Scene {
  kube::Node node;
  std::vector<Card> cards;  // Without cordons.
  Roster roster;
  std::vector<kube::Pod> pods;

  // Whether the kubelet took `other` in before `pod`, which it is asking for now.
  bool came_before(const kube::Pod& other, const kube::Pod& pod) const {
    return other.meta.uid != pod.meta.uid && (other.status.started || find_listed(roster, other) != nullptr);
  }
};

}  // namespace gpushare::agent

#pragma once

#include <string>
#include <vector>

#include "agent/core/roster.h"
#include "allocator/inventory.h"
#include "kubeclient/api/node.h"

namespace gpushare::agent {

// A container that has been given its devices.
struct Served {
  std::string pod_uid;
  std::string container;
};

// All that an admission is judged on.
struct Scene {
  kube::Node node;
  std::vector<Card> cards;  // Without cordons.
  Roster roster;
  std::vector<kube::Pod> pods;
  Served last_served;

  // Whether the kubelet took `other` in before `pod`, which it is asking for now.
  bool came_before(const kube::Pod& other, const kube::Pod& pod) const {
    return other.meta.uid != pod.meta.uid && (other.started || find_listed(roster, other) != nullptr);
  }
};

}  // namespace gpushare::agent

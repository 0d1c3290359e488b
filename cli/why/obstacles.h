#pragma once

#include <string>
#include <vector>

#include "scheduler/core/cluster_view.h"

namespace gpushare::cli {

// The nodes that refuse a pod for one cause.
struct Obstacle {
  struct Node {
    std::string name;
    std::string shortfall;
    int other_obstacles = 0;
  };

  std::string reason;  // Its id.
  std::string message;
  std::string remedy;
  std::vector<Node> nodes;  // The closest to fitting first.
};

// All that each node has against the pod. None where the pod is objected to before any node is asked.
std::vector<Obstacle> find_obstacles(const scheduler::PodInfo& pod, const scheduler::ClusterView& view);

}  // namespace gpushare::cli

#pragma once

#include <string>
#include <vector>

#include "scheduler/core/cluster_view.h"

namespace gpushare::cli {

using Pods = std::vector<const scheduler::PodInfo*>;

// Who holds what on one node. It refers to the view.
struct Occupancy {
  explicit Occupancy(const scheduler::NodeState& node);

  // What a new pod could get: nothing on a cordoned node, or on a card that is out of service.
  MiB available(std::size_t slot) const {
    return node->object().unschedulable ? MiB(0) : node->cards().room(slot);
  }
  MiB total_available() const;

  const scheduler::NodeState* node;
  Pods pods;  // Those that hold a GPU. Each list is by namespace and name.
  std::vector<Pods> by_slot;
  Pods without_card;
};

// The nodes that share cards, or are meant to. With a name only that one, which must be among them.
Result<std::vector<Occupancy>> sharing_nodes(const scheduler::ClusterView& view,
                                             const std::string& only = "");

// The likely cause, for a pod that has no known card.
std::string why_no_card(const scheduler::PodInfo& pod);

}  // namespace gpushare::cli

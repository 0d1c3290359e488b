#pragma once

#include <limits>
#include <map>
#include <string>
#include <utility>

#include "allocator/allocation.h"
#include "allocator/demand.h"
#include "kubeclient/api/kinds.h"

namespace gpushare::scheduler {

// A pod with what it needs and, once it is bound, reserved or nominated, where it is.
struct PodInfo {
  explicit PodInfo(kube::Ref<kube::Pod> pod) : object(std::move(pod)), demand(demand_of(*object)) {}

  const kube::ObjectMeta& meta() const { return object->meta; }
  const kube::PodSpec& spec() const { return *object->spec; }
  const std::string& uid() const { return object->meta.uid; }

  // Null for a pod that wants no GPU, or whole cards.
  const GpuRequest* share() const { return demand.gpu && !demand.gpu->exclusive ? &*demand.gpu : nullptr; }
  MiB shared_memory() const { return demand.gpu ? demand.gpu->total() : MiB(0); }
  bool leaving() const { return doomed || meta().terminating; }

  PodInfo on(std::string node_name, Allocation allocation) const {
    PodInfo placed = *this;
    placed.node = std::move(node_name);
    placed.cards = std::move(allocation);
    return placed;
  }

  kube::Ref<kube::Pod> object;
  Demand demand;
  std::string node;
  Allocation cards;
  // We are evicting it, though the watch may not show that yet.
  bool doomed = false;
  // Of its ResourcePolicy: it tries no later one.
  std::size_t last_unit = std::numeric_limits<std::size_t>::max();
  // How often its volumes or holds could not be had on each node. Such nodes are tried last.
  std::map<std::string, int> failed_nodes;
};

}  // namespace gpushare::scheduler

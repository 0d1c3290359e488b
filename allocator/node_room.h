#pragma once

#include <algorithm>

#include "allocator/demand.h"
#include "allocator/ledger.h"
#include "kubeclient/api/resources.h"

namespace gpushare {

// What a node offers, and what its pods take of it.
struct NodeRoom {
  kube::Resources allocatable;
  kube::Resources requested;
  std::int64_t pods = 0;
  Ledger cards;

  // Asking for none succeeds even where the node is overdrawn.
  bool has_host_room(MilliCpu cpu, Bytes memory) const {
    return cpu <= std::max(allocatable.cpu() - requested.cpu(), MilliCpu(0)) &&
           memory <= std::max(allocatable.memory() - requested.memory(), Bytes(0));
  }

  void book(const Demand& demand, const Allocation& allocation) {
    requested += demand.resources;
    ++pods;
    if (demand.gpu) cards.book(*demand.gpu, allocation);
  }

  void clear() {
    requested = {};
    pods = 0;
    cards.clear();
  }
};

}  // namespace gpushare

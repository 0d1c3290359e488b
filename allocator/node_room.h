#pragma once

#include <algorithm>

#include "allocator/demand.h"
#include "allocator/ledger.h"
#include "allocator/names.h"
#include "kubeclient/api/resources.h"

namespace gpushare {

// What a node offers, and what its pods take of it.
struct NodeRoom {
  kube::Resources allocatable;
  kube::Resources requested;
  std::int64_t pods = 0;
  Ledger cards;

  // Never negative, as asking for none succeeds even where the node is overdrawn.
  MilliCpu spare_cpu() const { return std::max(allocatable.cpu() - requested.cpu(), MilliCpu(0)); }
  Bytes spare_memory() const { return std::max(allocatable.memory() - requested.memory(), Bytes(0)); }
  bool has_host_room(MilliCpu cpu, Bytes memory) const {
    return cpu <= spare_cpu() && memory <= spare_memory();
  }

  std::int64_t free_whole_cards() const {
    if (cards.inventory().whole_cards) return size_of(cards.cards_with_room({.exclusive = true}));
    return allocatable.get(names::kWholeGpu) - requested.get(names::kWholeGpu);
  }

  // A quick look at CPU, memory and cards. What fails it, the scheduler's rules refuse too.
  bool may_hold(MilliCpu cpu, Bytes memory, const std::optional<GpuRequest>& gpu) const {
    if (!has_host_room(cpu, memory)) return false;
    if (!gpu) return true;
    if (gpu->exclusive) return free_whole_cards() >= gpu->cards;
    return cards.largest_room() >= gpu->per_card &&
           (gpu->cards == 1 || size_of(cards.cards_with_room(*gpu)) >= gpu->cards);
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

#pragma once

#include <vector>

#include "scheduler/core/cluster_view.h"

// Which ResourcePolicy a pod follows, and in which of its units the pod is.
namespace gpushare::scheduler {

// Of those that select the pod, the oldest. Null if none does.
const kube::ResourcePolicy* policy_of(const kube::Pod& pod, const Catalog& catalog);

// What the pods of one group take of a unit.
struct UnitUse {
  std::int64_t pods = 0;
  kube::Resources resources;
  bool has_terminating_pod = false;

  // How many more pods with these requests stay within the unit's caps. kMaxAmount if none applies.
  std::int64_t vacancies(const kube::ResourcePolicy::Unit& unit, const kube::Resources& requests) const;
};

struct Seat {
  const PodInfo* pod = nullptr;
  std::size_t unit = 0;
};

// The pods of one policy that have the same values of its matchLabelKeys.
struct Group {
  std::vector<UnitUse> uses;  // By unit.
  std::vector<Seat> seats;    // A pod on a node of no unit has none.
};

// The group of `pod`, without that pod. Nominees count, as their room is being cleared.
Group group_beside(const kube::Pod& pod, const kube::ResourcePolicy& policy, const ClusterView& view);

// The seats of all the policy's pods that have a place.
std::vector<Seat> seats_under(const kube::ResourcePolicy& policy, const ClusterView& view);

}  // namespace gpushare::scheduler

#pragma once

#include <optional>
#include <vector>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/refusal.h"

namespace gpushare::scheduler {

// How a claim that waits for a node will get its volume.
struct VolumeChoice {
  const kube::Claim* claim = nullptr;
  const kube::Volume* volume = nullptr;  // Null: one is to be provisioned for the node.
};

using VolumePlan = std::vector<VolumeChoice>;

// The claims and volumes that the plan changes, as it leaves them. Some may be so already, as when two pods
// share a claim.
std::vector<kube::Object> objects_changed_by(const VolumePlan& plan, const std::string& node);

// Finds volumes, node by node, for a pod against whose claims there is no objection.
// It and its plans refer to the catalog, and last until that changes.
class VolumePlanner {
 public:
  VolumePlanner(const kube::Pod& pod, const Catalog& catalog);

  // Where it adds a refusal, the plan is of no use.
  VolumePlan plan(const NodeState& node, Refusals& refusals) const;

 private:
  struct Unbound {
    const kube::Claim* claim = nullptr;
    const kube::StorageClass* storage_class = nullptr;
    // A volume that is set aside for the claim is the only one; else all that suit it, smallest first.
    std::vector<const kube::Volume*> volumes;
    // Unset where the driver does not publish its capacity.
    std::optional<std::vector<const kube::StorageCapacity*>> capacities;
  };

  static Unbound survey(const kube::Claim& claim, const Catalog& catalog);
  static const Reason* judge_provisioning(const Unbound& unbound, const NodeState& node);
  const Reason* judge_bound(const NodeState& node) const;

  std::vector<const kube::Volume*> bound_;  // Null for one that does not exist.
  std::vector<Unbound> unbound_;            // Smallest first.
};

}  // namespace gpushare::scheduler

#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/core/change.h"
#include "scheduler/core/node_state.h"
#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// The nodes, and the pods that hold room on them: those that are bound, by anyone, and those reserved.
// Pods are charged to a node's name, so it does not matter which of the two is heard of first.
class ClusterView {
 public:
  using PodsByUid = std::unordered_map<std::string, PodInfo>;

  ClusterView() = default;
  ClusterView(const ClusterView&) = delete;
  ClusterView& operator=(const ClusterView&) = delete;

  void set_node(kube::Ref<kube::Node> node);
  void remove_node(const std::string& name);
  void set_shunned(const std::string& node, bool shunned);

  // Puts a pod on `pod.node`, in place of its earlier self.
  void place(PodInfo pod);
  // The same for a bound pod, with the cards that are recorded on it.
  void place_bound(kube::Ref<kube::Pod> pod);
  void remove_pod(const std::string& uid);

  // The nodes that exist, by name.
  const std::vector<const NodeState*>& nodes() const { return listed_; }
  const NodeState* find_node(const std::string& name) const;

  const PodsByUid& pods() const { return pods_; }
  const PodInfo* find_pod(const std::string& uid) const;
  // The few pods whose own affinity or anti-affinity bears on where others go, by UID.
  const std::map<std::string, const PodInfo*>& pods_with_affinity() const { return with_affinity_; }

  // What has changed since the last call.
  std::vector<NodeChange> take_changes() { return std::exchange(changes_, {}); }

 private:
  void note(const std::string& node, Changes what);
  void forget_if_unused(const std::string& node);

  std::unordered_map<std::string, NodeState> nodes_;
  std::vector<const NodeState*> listed_;
  PodsByUid pods_;
  std::map<std::string, const PodInfo*> with_affinity_;
  std::vector<NodeChange> changes_;
};

}  // namespace gpushare::scheduler

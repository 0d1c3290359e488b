#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/core/affinity_index.h"
#include "scheduler/core/briefing.h"
#include "scheduler/core/catalog.h"
#include "scheduler/core/change.h"
#include "scheduler/core/glance.h"
#include "scheduler/core/mix.h"
#include "scheduler/core/node_state.h"
#include "scheduler/core/pod_info.h"
#include "scheduler/core/quotes.h"

namespace gpushare::scheduler {

// What the view knows an object by: a pod by its UID, since names are reused, and all else by its full name.
std::string key_of(const kube::Object& object);

// The nodes; the pods that hold room on them, which are those bound by anyone and those we have reserved;
// the nominees that wait for room on them; and the catalog of other objects.
// Pods are charged to a node's name, so it does not matter which of the two is heard of first.
class ClusterView {
 public:
  // A key refers to its pod's own UID.
  using PodsByUid = std::unordered_map<std::string_view, PodInfo>;

  ClusterView() = default;
  ClusterView(const ClusterView&) = delete;
  ClusterView& operator=(const ClusterView&) = delete;

  // Objects of any kind, as the API server has them.
  void put(const kube::Object& object);
  void erase(kube::Kind kind, const std::string& key);
  std::vector<std::string> keys(kube::Kind kind) const;

  // A pod has come for us to place.
  void announce(const PodInfo& pod);

  // What we have decided, ahead of the API server. A pod takes the place of its earlier self.
  void place(PodInfo pod);
  void remove_pod(const std::string& uid);
  void nominate(PodInfo pod);
  void nominate_as_recorded(const kube::Ref<kube::Pod>& pod);
  void withdraw_nomination(const std::string& uid);
  void set_doomed(const std::string& uid, bool doomed);
  void set_shunned(const std::string& node, bool shunned);
  void assume(const kube::Object& changed) { catalog_.assume(changed); }
  void retract(const kube::Object& changed);

  // The moment that the view is of, for the waits of a ResourcePolicy.
  void set_time(WallTime time) { time_ = time; }
  WallTime time() const { return time_; }

  // The nodes that exist, by name.
  const std::vector<const NodeState*>& nodes() const { return listed_; }
  // Of the same nodes, in the same order.
  const std::vector<Glance>& glances() const { return glances_; }
  const NodeState* find_node(const std::string& name) const;

  const PodsByUid& pods() const { return pods_; }
  const PodInfo* find_pod(const std::string& uid) const;
  bool has_pod_below(std::int32_t priority) const;
  // Those on nodes that exist, in a fixed order.
  template <typename Visit>
  void for_each_pod(const Visit& visit) const {
    for (const NodeState* node : listed_) {
      for (const PodInfo* pod : node->pods()) visit(*pod, *node);
    }
  }

  const PodsByUid& nominees() const { return nominees_; }
  const PodInfo* find_nominee(const std::string& uid) const;
  const AffinityIndex& affinities() const { return affinities_; }
  const Catalog& catalog() const { return catalog_; }

  const Mix& mix() const { return mix_; }
  // The policy, with what it has learnt of this cluster.
  const std::shared_ptr<const Policy>& informed(const std::shared_ptr<const Policy>& policy) const {
    return briefing_.of(policy, mix_, listed_);
  }
  QuoteBook& quotes() const { return quotes_; }

  // What has changed since the last call, node by node.
  std::vector<NodeChange> take_changes();

 private:
  void put_pod(const kube::Ref<kube::Pod>& pod);
  void put_node(kube::Ref<kube::Node> node);
  void remove_node(const std::string& name);
  void note(const std::string& node, Changes what, const kube::Ref<kube::Pod>& mover = nullptr);
  void note(kube::Kind kind);
  std::ptrdiff_t position_of(const std::string& node) const;
  void forget_if_unused(const std::string& node);

  std::unordered_map<std::string, NodeState> nodes_;
  std::vector<const NodeState*> listed_;
  std::vector<Glance> glances_;
  std::vector<std::uint32_t> spare_numbers_;
  PodsByUid pods_;
  PodsByUid nominees_;
  std::map<std::int32_t, int> pods_by_priority_;
  AffinityIndex affinities_;
  Catalog catalog_;
  WallTime time_;
  Mix mix_;
  // Worked out when a decision needs them.
  mutable Briefing briefing_;
  mutable QuoteBook quotes_;
  std::uint64_t last_revision_ = 0;
  std::map<std::string, News> changes_;
};

}  // namespace gpushare::scheduler

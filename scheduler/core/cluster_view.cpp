#include "scheduler/core/cluster_view.h"

#include <algorithm>

#include "allocator/annotations.h"

namespace gpushare::scheduler {

void ClusterView::set_node(kube::Ref<kube::Node> node) {
  const std::string name = node->meta.name;
  NodeState& state = nodes_[name];
  if (!state.exists()) listed_.insert(std::ranges::lower_bound(listed_, name, {}, &NodeState::name), &state);
  note(name, state.set_object(std::move(node)));
}

void ClusterView::remove_node(const std::string& name) {
  if (find_node(name) == nullptr) return;
  listed_.erase(std::ranges::lower_bound(listed_, name, {}, &NodeState::name));
  NodeState& state = nodes_.at(name);
  state.set_shunned(false);
  note(name, state.set_object(nullptr));
  forget_if_unused(name);
}

void ClusterView::set_shunned(const std::string& node, bool shunned) {
  if (find_node(node) == nullptr) return;
  nodes_.at(node).set_shunned(shunned);
  note(node, kNodeTaints);
}

void ClusterView::place(PodInfo pod) {
  const auto known = pods_.find(pod.uid());
  if (known != pods_.end()) {
    PodInfo& old = known->second;
    if (old.node == pod.node && old.demand == pod.demand && old.cards == pod.cards) {
      const bool alike =
          old.meta().labels == pod.meta().labels && old.meta().terminating == pod.meta().terminating;
      note(pod.node, alike ? 0 : kPodLabels);
      old.object = std::move(pod.object);
      return;
    }
    remove_pod(pod.uid());
  }
  std::string uid = pod.uid();
  const PodInfo& placed = pods_.emplace(std::move(uid), std::move(pod)).first->second;
  nodes_[placed.node].add(placed);
  if (!placed.spec().affinity.empty() || !placed.spec().anti_affinity.empty()) {
    with_affinity_.emplace(placed.uid(), &placed);
  }
  note(placed.node, kPodAdded);
}

void ClusterView::place_bound(kube::Ref<kube::Pod> pod) {
  PodInfo bound(std::move(pod));
  bound.node = bound.spec().node_name;
  if (bound.demand.gpu) bound.cards = recorded_allocation(*bound.object);
  place(std::move(bound));
}

void ClusterView::remove_pod(const std::string& uid) {
  const auto removed = pods_.extract(uid);
  if (!removed) return;
  const PodInfo& pod = removed.mapped();
  with_affinity_.erase(uid);
  nodes_.at(pod.node).remove(pod);
  note(pod.node, kPodRemoved);
  forget_if_unused(pod.node);
}

const NodeState* ClusterView::find_node(const std::string& name) const {
  const auto found = nodes_.find(name);
  return found != nodes_.end() && found->second.exists() ? &found->second : nullptr;
}

const PodInfo* ClusterView::find_pod(const std::string& uid) const {
  const auto found = pods_.find(uid);
  return found != pods_.end() ? &found->second : nullptr;
}

void ClusterView::note(const std::string& node, Changes what) {
  if (what != 0) changes_.push_back({node, what});
}

void ClusterView::forget_if_unused(const std::string& node) {
  const auto found = nodes_.find(node);
  if (!found->second.exists() && found->second.pods().empty()) nodes_.erase(found);
}

}  // namespace gpushare::scheduler

#include "scheduler/core/cluster_view.h"

#include <algorithm>

#include "allocator/annotations.h"
#include "allocator/holds.h"

namespace gpushare::scheduler {
namespace {

Changes change_of(kube::Kind kind) {
  switch (kind) {
    case kube::Kind::kNamespace:
      return kNamespaces;
    case kube::Kind::kClaim:
    case kube::Kind::kVolume:
      return kClaimsOrVolumes;
    case kube::Kind::kStorageClass:
    case kube::Kind::kCsiNode:
    case kube::Kind::kCsiDriver:
    case kube::Kind::kStorageCapacity:
      return kStorageSetup;
    case kube::Kind::kVolumeAttachment:
      return kAttachments;
    case kube::Kind::kResourcePolicy:
      return kResourcePolicies;
    default:
      return 0;
  }
}

const PodInfo* find_in(const ClusterView::PodsByUid& pods, const std::string& uid) {
  const auto found = pods.find(uid);
  return found != pods.end() ? &found->second : nullptr;
}

bool holds_the_same(const PodInfo& a, const PodInfo& b) {
  return a.node == b.node && a.demand == b.demand && a.cards == b.cards &&
         held_card(*a.object) == held_card(*b.object);
}

}  // namespace

std::string key_of(const kube::Object& object) {
  const kube::ObjectMeta& meta = kube::meta_of(object);
  return kube::kind_of(object) == kube::Kind::kPod ? meta.uid : meta.full_name();
}

void ClusterView::put(const kube::Object& object) {
  if (const auto* pod = std::get_if<kube::Ref<kube::Pod>>(&object)) return put_pod(*pod);
  if (const auto* node = std::get_if<kube::Ref<kube::Node>>(&object)) return put_node(*node);
  catalog_.put(object);
  note(kube::kind_of(object));
}

void ClusterView::erase(kube::Kind kind, const std::string& key) {
  if (kind == kube::Kind::kNode) return remove_node(key);
  if (kind == kube::Kind::kPod) {
    if (const PodInfo* pod = find_pod(key)) mix_.count_departure(*pod);
    withdraw_nomination(key);
    return remove_pod(key);
  }
  catalog_.erase(kind, key);
  note(kind);
}

std::vector<std::string> ClusterView::keys(kube::Kind kind) const {
  std::vector<std::string> keys;
  if (kind == kube::Kind::kPod) {
    for (const auto& [uid, pod] : pods_) keys.emplace_back(uid);
    for (const auto& [uid, pod] : nominees_) keys.emplace_back(uid);
  } else if (kind == kube::Kind::kNode) {
    for (const NodeState* node : listed_) keys.push_back(node->name());
  } else {
    for (const auto& [name, object] : catalog_.shelf(kind)) keys.push_back(name);
  }
  return keys;
}

void ClusterView::announce(const PodInfo& pod) {
  mix_.include(pod);
  mix_.count_arrival(pod);
}

void ClusterView::place(PodInfo pod) {
  if (const auto known = pods_.find(pod.uid()); known != pods_.end()) {
    PodInfo& old = known->second;
    if (holds_the_same(old, pod)) {
      if (old.meta().labels != pod.meta().labels || old.meta().terminating != pod.meta().terminating) {
        note(pod.node, kPodLabels, old.object);
        note(pod.node, kPodLabels, pod.object);
      }
      if (pod.object->started != old.object->started && is_hold(*pod.object)) note(pod.node, kHoldAdmitted);
      // Its priority and affinity cannot change, so the indexes stand.
      auto entry = pods_.extract(known);
      old.object = std::move(pod.object);
      entry.key() = old.uid();
      pods_.insert(std::move(entry));
      mix_.include(old);
      return;
    }
    pod.doomed = old.doomed;
    remove_pod(pod.uid());
  }
  const std::string_view uid = pod.uid();
  const PodInfo& placed = pods_.emplace(uid, std::move(pod)).first->second;
  nodes_[placed.node].add(placed);
  affinities_.add(placed);
  mix_.include(placed);
  ++pods_by_priority_[placed.spec().priority];
  note(placed.node, kPodAdded, placed.object);
}

void ClusterView::remove_pod(const std::string& uid) {
  const auto removed = pods_.extract(uid);
  if (!removed) return;
  const PodInfo& pod = removed.mapped();
  nodes_.at(pod.node).remove(pod);
  affinities_.remove(pod);
  if (--pods_by_priority_[pod.spec().priority] == 0) pods_by_priority_.erase(pod.spec().priority);
  note(pod.node, kPodRemoved, pod.object);
  forget_if_unused(pod.node);
}

void ClusterView::nominate(PodInfo pod) {
  const PodInfo* known = find_nominee(pod.uid());
  if (known != nullptr && holds_the_same(*known, pod) && known->meta().labels == pod.meta().labels) return;
  withdraw_nomination(pod.uid());
  const std::string_view uid = pod.uid();
  const PodInfo& nominee = nominees_.emplace(uid, std::move(pod)).first->second;
  nodes_[nominee.node].add_nominee(nominee);
  note(nominee.node, kPodAdded, nominee.object);
}

void ClusterView::nominate_as_recorded(const kube::Ref<kube::Pod>& pod) {
  const std::string& node = pod->status->nominated_node;
  node.empty() ? withdraw_nomination(pod->meta.uid) : nominate(PodInfo(pod).on(node, {}));
}

void ClusterView::withdraw_nomination(const std::string& uid) {
  const auto removed = nominees_.extract(uid);
  if (!removed) return;
  const PodInfo& nominee = removed.mapped();
  nodes_.at(nominee.node).remove_nominee(nominee);
  note(nominee.node, kPodRemoved, nominee.object);
  forget_if_unused(nominee.node);
}

void ClusterView::set_doomed(const std::string& uid, bool doomed) {
  if (const auto found = pods_.find(uid); found != pods_.end()) found->second.doomed = doomed;
}

void ClusterView::set_shunned(const std::string& node, bool shunned) {
  if (find_node(node) == nullptr) return;
  nodes_.at(node).set_shunned(shunned);
  note(node, kNodeTaints);
}

void ClusterView::retract(const kube::Object& changed) {
  catalog_.retract(changed);
  note(kube::kind_of(changed));
}

const NodeState* ClusterView::find_node(const std::string& name) const {
  const auto found = nodes_.find(name);
  return found != nodes_.end() && found->second.exists() ? &found->second : nullptr;
}

const PodInfo* ClusterView::find_pod(const std::string& uid) const { return find_in(pods_, uid); }

const PodInfo* ClusterView::find_nominee(const std::string& uid) const { return find_in(nominees_, uid); }

bool ClusterView::has_pod_below(std::int32_t priority) const {
  return !pods_by_priority_.empty() && pods_by_priority_.begin()->first < priority;
}

std::vector<NodeChange> ClusterView::take_changes() {
  std::vector<NodeChange> changes;
  changes.reserve(changes_.size());
  for (auto& [node, news] : std::exchange(changes_, {})) changes.push_back({std::move(news), node});
  return changes;
}

void ClusterView::put_pod(const kube::Ref<kube::Pod>& pod) {
  if (pod->over()) return erase(kube::Kind::kPod, pod->meta.uid);
  if (!pod->bound()) {
    mix_.include(PodInfo(pod));
    return nominate_as_recorded(pod);
  }

  withdraw_nomination(pod->meta.uid);
  PodInfo bound(pod);
  bound.node = pod->node_name;
  if (bound.demand.gpu) bound.cards = recorded_allocation(*pod);
  place(std::move(bound));
}

void ClusterView::put_node(kube::Ref<kube::Node> node) {
  const std::string name = node->meta.name;
  NodeState& state = nodes_[name];
  if (!state.exists()) {
    if (spare_numbers_.empty()) spare_numbers_.push_back(static_cast<std::uint32_t>(listed_.size()));
    state.set_number(spare_numbers_.back());
    spare_numbers_.pop_back();
    const std::ptrdiff_t position = position_of(name);
    listed_.insert(listed_.begin() + position, &state);
    glances_.emplace(glances_.begin() + position);
  }
  note(name, state.set_object(std::move(node)));
}

void ClusterView::remove_node(const std::string& name) {
  if (find_node(name) == nullptr) return;
  const std::ptrdiff_t position = position_of(name);
  listed_.erase(listed_.begin() + position);
  glances_.erase(glances_.begin() + position);
  NodeState& state = nodes_.at(name);
  spare_numbers_.push_back(state.number());
  state.set_shunned(false);
  note(name, state.set_object(nullptr));
  forget_if_unused(name);
}

void ClusterView::note(const std::string& node, Changes what, const kube::Ref<kube::Pod>& mover) {
  if (what == 0) return;
  const NodeState& state = nodes_.at(node);
  if (state.exists()) glances_[position_of(node)] = Glance(state, ++last_revision_);
  briefing_.notice(what);
  News& news = changes_[node];
  news.what |= what;
  if (mover) news.movers.add(mover);
  if (state.nominees().empty()) return;
  // Any change may shift or void the room that is kept for them.
  news.what |= kPodRemoved;
  for (const PodInfo* nominee : state.nominees()) news.movers.add(nominee->object);
}

void ClusterView::note(kube::Kind kind) {
  if (const Changes what = change_of(kind)) changes_[""].what |= what;
}

std::ptrdiff_t ClusterView::position_of(const std::string& node) const {
  return std::ranges::lower_bound(listed_, node, {}, &NodeState::name) - listed_.begin();
}

void ClusterView::forget_if_unused(const std::string& node) {
  const auto found = nodes_.find(node);
  const NodeState& state = found->second;
  if (!state.exists() && state.pods().empty() && state.nominees().empty()) nodes_.erase(found);
}

}  // namespace gpushare::scheduler

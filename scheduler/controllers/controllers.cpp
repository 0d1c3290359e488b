#include "scheduler/controllers/controllers.h"

#include "scheduler/controllers/evictions.h"
#include "scheduler/controllers/hold_pods.h"

namespace gpushare::scheduler {
namespace {

// About a millisecond's worth.
constexpr int kNodesPerTick = 128;

const kube::Ref<kube::Pod>* pod_in(const kube::Object& object) {
  return std::get_if<kube::Ref<kube::Pod>>(&object);
}

}  // namespace

Controllers::Controllers(const Core& core, ControllerSettings settings)
    : core_(core),
      settings_(std::move(settings)),
      own_(core.settings(), settings_),
      reconciler_(core.settings().names.at(0)) {}

void Controllers::observe(const Input& input) {
  if (const auto* changed = std::get_if<ObjectChanged>(&input)) {
    if (const auto* pod = pod_in(changed->object)) observe_pod(**pod, own_.put(*pod));
  } else if (const auto* deleted = std::get_if<ObjectDeleted>(&input)) {
    if (const auto* pod = pod_in(deleted->object)) observe_pod(**pod, own_.erase(**pod));
  } else if (const auto* listed = std::get_if<Listed>(&input)) {
    if (listed->kind == kube::Kind::kPod) observe_list(*listed);
  }
  if (!settings_.hold_template && !settings_.evict_marked) return;
  for (const NodeChange& change : core_.last_changes()) touch(change.node);
}

void Controllers::set_hold_template(kube::Ref<PodTemplate> from) {
  hold_template_ = std::move(from);
  touch_every_node();
}

Orders Controllers::tick(Now now) {
  if (!core_.view_is_current()) return {};
  for (int planned = 0; planned < kNodesPerTick && !unplanned_nodes_.empty(); ++planned) {
    const auto node = unplanned_nodes_.extract(unplanned_nodes_.begin());
    reconciler_.want(node.value(), chores_on(node.value()), now.instant);
  }
  // Until then, a chore that is due may no longer be wanted.
  return unplanned_nodes_.empty() ? reconciler_.take_due(now.instant) : Orders();
}

Instant Controllers::next_wakeup() const {
  if (!core_.view_is_current()) return kNever;
  return unplanned_nodes_.empty() ? reconciler_.next_wakeup() : kAtOnce;
}

void Controllers::observe_pod(const kube::Pod& pod, bool ours) {
  if (ours || settings_.evict_marked) touch(pod.spec.node_name);
}

void Controllers::observe_list(const Listed& pods) {
  for (const std::string& node : own_.nodes()) touch(node);
  own_.clear();
  for (const kube::Object& object : pods.objects) observe_pod(**pod_in(object), own_.put(*pod_in(object)));
  touch_every_node();
}

void Controllers::touch(const std::string& node) {
  if (!node.empty()) unplanned_nodes_.insert(node);
}

void Controllers::touch_every_node() {
  for (const NodeState* node : core_.view().nodes()) touch(node->name());
}

Chores Controllers::chores_on(const std::string& node_name) const {
  const NodeState* node = core_.view().find_node(node_name);
  Chores chores = hold_chores(node_name, settings_.hold_template ? node : nullptr, hold_template_, own_);
  if (node == nullptr || !settings_.evict_marked) return chores;
  for (const PodInfo* pod : node->pods()) {
    if (std::optional<Chore> eviction = eviction_chore(*pod)) chores.push_back(*std::move(eviction));
  }
  return chores;
}

}  // namespace gpushare::scheduler

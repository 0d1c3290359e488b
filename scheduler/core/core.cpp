#include "scheduler/core/core.h"

#include <algorithm>
#include <unordered_set>

#include "allocator/annotations.h"
#include "common/overloaded.h"
#include "scheduler/core/explain.h"
#include "scheduler/core/filter.h"
#include "scheduler/core/pod_events.h"

namespace gpushare::scheduler {
namespace {

std::optional<WakeOn> probe(const ClusterView& view, const PodInfo& pod, const Queue::NodeNames& nodes) {
  const Filter filter(pod, view);
  if (filter.objection()) return filter.objection()->reason->wake_on;
  Refusals refusals;
  for (const std::string& name : nodes) {
    const NodeState* node = view.find_node(name);
    if (node != nullptr && filter.admits(*node, refusals)) return std::nullopt;
  }
  return NoFit{.refusals = std::move(refusals)}.wake_on();
}

}  // namespace

Core::Core(Settings settings)
    : settings_(std::move(settings)), alarms_(settings_.names.at(0)), node_backoff_(settings_.names.at(0)) {}

Effects Core::step(const Input& input, Now now) {
  now_ = now;
  std::visit([this](const auto& alternative) { this->handle(alternative); }, input);
  spread_changes();
  return std::exchange(effects_, {});
}

Instant Core::next_wakeup() const {
  if (!view_is_current()) return kNever;
  const Instant binding = can_bind() ? std::min(queue_.next_wakeup(), reservations_.next_wakeup()) : kNever;
  return std::min({binding, conditions_.next_wakeup(), node_backoff_.next_wakeup()});
}

void Core::handle(const ObjectChanged& input) {
  std::visit(Overloaded{[&](const kube::Ref<kube::Pod>& pod) { update_pod(pod); },
                        [&](const kube::Ref<kube::Node>& node) { view_.set_node(node); }},
             input.object);
}

void Core::handle(const ObjectDeleted& input) {
  std::visit(Overloaded{[&](const kube::Ref<kube::Pod>& pod) { remove_pod(pod->meta.uid); },
                        [&](const kube::Ref<kube::Node>& node) { remove_node(node->meta.name); }},
             input.object);
}

void Core::handle(const Listed& input) {
  std::unordered_set<std::string_view> listed;
  for (const kube::Object& object : input.objects) {
    const kube::ObjectMeta& meta = kube::meta_of(object);
    listed.insert(input.kind == kube::Kind::kPod ? meta.uid : meta.name);
  }
  std::vector<std::string> known;
  if (input.kind == kube::Kind::kPod) {
    known = queue_.uids();
    for (const auto& [uid, pod] : view_.pods()) known.push_back(uid);
  } else {
    for (const NodeState* node : view_.nodes()) known.push_back(node->name());
  }
  for (const std::string& key : known) {
    if (!listed.contains(key)) input.kind == kube::Kind::kPod ? remove_pod(key) : remove_node(key);
  }
  for (const kube::Object& object : input.objects) handle(ObjectChanged{object});
}

void Core::handle(const FeedChanged& input) {
  current_[static_cast<std::size_t>(input.kind)] = input.current;
}

void Core::handle(const BindAnswered& input) {
  const std::optional<Reservations::Setback> setback = reservations_.answered(input, now_.instant);
  if (!setback) return;
  if (setback->released_until) {
    view_.remove_pod(input.uid);
    queue_.delay(input.uid, *setback->released_until);
  }
  // A single failure is not worth its owner's attention: the watch or the next try usually ends it.
  if (setback->failures > 1) {
    conditions_.want(queue_.find(input.uid)->object, {"SchedulerError", "binding failed: " + input.error},
                     now_.instant);
  }
}

void Core::handle(const ConditionAnswered& input) { conditions_.answered(input, now_.instant); }

void Core::handle(const Tick& /*input*/) {
  if (!view_is_current()) return;
  node_backoff_.lift_due(view_, now_.instant);
  spread_changes();
  if (can_bind() && !reservations_.resend_one_due(now_.instant, effects_)) decide_next();
  conditions_.send_due(now_.instant, effects_);
}

void Core::update_pod(const kube::Ref<kube::Pod>& pod) {
  const std::string& uid = pod->meta.uid;
  if (pod->bound() && settings_.serves(*pod)) node_backoff_.observe(*pod, view_, now_.instant, effects_);

  if (pod->finished() || (!pod->bound() && pod->meta.terminating)) {
    remove_pod(uid);
  } else if (pod->bound()) {
    const std::optional<Bind> reserved = reservations_.settle(uid);
    stop_scheduling(uid);
    view_.place_bound(pod);
    if (reserved && reserved->node == pod->spec.node_name) {
      effects_.emplace_back(Scheduled{});
      effects_.emplace_back(scheduled_event(*view_.find_pod(uid)));
    }
  } else if (settings_.serves(*pod)) {
    queue_.add_or_update(pod);
    conditions_.observe(pod, now_.instant);
  }
}

void Core::stop_scheduling(const std::string& uid) {
  queue_.remove(uid);
  conditions_.forget(uid);
}

void Core::remove_pod(const std::string& uid) {
  reservations_.settle(uid);
  stop_scheduling(uid);
  view_.remove_pod(uid);
}

void Core::remove_node(const std::string& name) {
  node_backoff_.forget(name);
  view_.remove_node(name);
}

void Core::spread_changes() {
  for (const NodeChange& change : view_.take_changes()) {
    queue_.notice(change);
    alarms_.inspect(view_, change.node, effects_);
  }
}

bool Core::can_bind() const { return reservations_.in_flight() < settings_.most_binds_in_flight; }

void Core::decide_next() {
  const PodInfo* pod = queue_.take(now_.instant, std::bind_front(probe, std::cref(view_)));
  if (pod == nullptr) return;
  const Decision decision = decide(view_, *pod, settings_);
  effects_.emplace_back(Decided{.fits = std::holds_alternative<Placement>(decision)});
  std::visit(Overloaded{[&](const Placement& placement) { reserve(*pod, placement); },
                        [&](const NoFit& no_fit) { park(*pod, no_fit); }},
             decision);
}

void Core::reserve(const PodInfo& pod, const Placement& placement) {
  conditions_.withdraw(pod.uid());
  reservations_.reserve({.pod = pod.object,
                         .node = placement.node->name(),
                         .annotations = allocation_annotations(*pod.object, pod.demand.gpu, placement.cards,
                                                               placement.node->cards(), now_.wall)},
                        effects_);
  PodInfo reserved = pod;
  reserved.node = placement.node->name();
  reserved.cards = placement.cards;
  view_.place(std::move(reserved));
}

void Core::park(const PodInfo& pod, const NoFit& no_fit) {
  // The cluster autoscaler acts on exactly this reason.
  conditions_.want(pod.object, {"Unschedulable", explain(no_fit)}, now_.instant);
  queue_.park(pod.uid(), no_fit.wake_on(), main_reason(no_fit), now_.instant);
}

}  // namespace gpushare::scheduler

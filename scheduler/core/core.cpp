#include "scheduler/core/core.h"

#include <algorithm>
#include <unordered_set>

#include "common/overloaded.h"
#include "scheduler/core/tiers/notices.h"

namespace gpushare::scheduler {

Core::Core(Settings settings)
    : settings_(std::move(settings)),
      placer_(view_, settings_, step_),
      alarms_(settings_.names.at(0)),
      node_backoff_(settings_.names.at(0)) {}

Effects Core::step(const Input& input, Now now) {
  step_.now = now;
  view_.set_time(now.wall);
  last_changes_.clear();
  std::visit(
      Overloaded{
          [&](const ObjectChanged& changed) { update(changed.object); },
          [&](const ObjectDeleted& deleted) {
            remove(kube::kind_of(deleted.object), key_of(deleted.object));
          },
          [&](const Listed& listed) { replace_all(listed); },
          [&](const FeedChanged& feed) { current_[static_cast<std::size_t>(feed.kind)] = feed.current; },
          [&](const Tick&) { tick(); },
          [&](const BindAnswered& answer) {
            placer_.handle(answer);
            foreign_binds_.answered(answer, step_.effects);
          },
          [&](const auto& answer) { placer_.handle(answer); },
      },
      input);
  spread_changes();
  foreign_binds_.note_binds_among(step_.effects);
  return std::exchange(step_.effects, {});
}

Instant Core::next_wakeup() const {
  return view_is_current() ? std::min(placer_.next_wakeup(), node_backoff_.next_wakeup()) : kNever;
}

void Core::update(const kube::Object& object) {
  if (const auto* policy = std::get_if<kube::Ref<kube::ResourcePolicy>>(&object))
    warn_of_skipped_units(**policy, view_.catalog(), settings_.names.front(), step_.effects);
  const auto* pod = std::get_if<kube::Ref<kube::Pod>>(&object);
  pod != nullptr ? update_pod(*pod) : view_.put(object);
}

void Core::update_pod(const kube::Ref<kube::Pod>& pod) {
  const bool ours = settings_.serves(*pod);
  if (ours) node_backoff_.observe(*pod, view_, step_.now.instant, step_.effects);
  if (ours && pod->bound() && queue().find(pod->meta.uid) != nullptr)
    foreign_binds_.seen_bound(pod, step_.effects);
  if (pod->over()) return remove(kube::Kind::kPod, pod->meta.uid);
  if (ours && !pod->bound()) {
    if (queue().find(pod->meta.uid) == nullptr) {
      view_.remove_pod(pod->meta.uid);  // It may have been bound, until etcd was restored from a backup.
      view_.announce(PodInfo(pod));
    }
    return placer_.add_or_update(pod);
  }

  view_.put(pod);
  if (ours && placer_.finish(pod->meta.uid) == pod->node_name) {
    if (!pod->started) node_backoff_.expect_word_on(pod->meta.uid);
    step_.effects.emplace_back(Scheduled{pod});
  }
}

void Core::remove(kube::Kind kind, const std::string& key) {
  if (kind == kube::Kind::kPod) {
    placer_.finish(key);
    node_backoff_.forget_pod(key);
    foreign_binds_.forget(key);
  }
  if (kind == kube::Kind::kNode) node_backoff_.forget_node(key);
  view_.erase(kind, key);
}

void Core::replace_all(const Listed& listed) {
  std::vector<std::string> known = view_.keys(listed.kind);
  if (listed.kind == kube::Kind::kPod) std::ranges::move(queue().uids(), std::back_inserter(known));
  if (!known.empty()) {
    std::unordered_set<std::string> present;
    for (const kube::Object& object : listed.objects) present.insert(key_of(object));
    for (const std::string& key : known) {
      if (!present.contains(key)) remove(listed.kind, key);
    }
  }
  for (const kube::Object& object : listed.objects) update(object);
}

void Core::tick() {
  if (!view_is_current()) return;
  node_backoff_.lift_due(view_, step_.now.instant);
  spread_changes();
  placer_.tick();
}

// A change may cost a waiting pod its place, which is a change too.
void Core::spread_changes() {
  for (auto changes = view_.take_changes(); !changes.empty(); changes = view_.take_changes()) {
    for (NodeChange& change : changes) {
      placer_.notice(change);
      alarms_.inspect(view_, change.node, step_.effects);
      last_changes_.push_back(std::move(change));
    }
  }
}

}  // namespace gpushare::scheduler

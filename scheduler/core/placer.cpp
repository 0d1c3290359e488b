#include "scheduler/core/placer.h"

#include <algorithm>

#include "allocator/annotations.h"
#include "common/backoff.h"
#include "scheduler/core/explain.h"
#include "scheduler/core/pod_events.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {
namespace {

constexpr Backoff kWaitBackoff{std::chrono::seconds(1), std::chrono::seconds(30)};
constexpr Backoff kEvictionBackoff{std::chrono::seconds(5), std::chrono::minutes(1)};

}  // namespace

void Placer::add_or_update(const kube::Ref<kube::Pod>& pod) {
  // Only the first sight of a pod tells of a nomination from before a restart. After that we know better.
  if (queue_.find(pod->meta.uid) == nullptr) view_.nominate_as_recorded(pod);
  queue_.add_or_update(pod);
  conditions_.observe(pod, step_.now.instant);
}

std::optional<std::string> Placer::finish(const std::string& uid) {
  queue_.remove(uid);
  conditions_.forget(uid);
  volume_waits_.cancel(uid);
  hold_waits_.cancel(uid);
  const std::optional<Bind> bind = reservations_.settle(uid);
  return bind ? std::optional(bind->node) : std::nullopt;
}

void Placer::notice(const NodeChange& change) {
  queue_.notice(change);
  volume_waits_.notice(change);
  for (const std::string& uid : hold_waits_.review(view_, change.node)) step_back(uid);
}

void Placer::handle(const BindAnswered& answer) {
  const std::optional<Reservations::Setback> setback = reservations_.answered(answer, step_.now.instant);
  if (!setback) return;
  if (setback->released_until) {
    view_.remove_pod(answer.uid);
    queue_.delay(answer.uid, *setback->released_until);
  }
  // A single failure is not worth its owner's attention: the watch or the next try usually ends it.
  if (setback->failures > 1) report(answer.uid, "SchedulerError", "binding failed: " + answer.error);
}

void Placer::handle(const ConditionAnswered& answer) { conditions_.answered(answer, step_.now.instant); }

void Placer::handle(const EvictAnswered& answer) {
  --other_writes_;
  const auto& [victim, preemptor, node] = answer.request;
  if (answer.outcome == WriteOutcome::kApplied) step_.effects.emplace_back(preempted_event(answer.request));
  const bool leaves = answer.outcome == WriteOutcome::kApplied || answer.outcome == WriteOutcome::kOutdated;
  failed_evictions_ = leaves ? 0 : failed_evictions_ + 1;
  if (leaves) return;

  view_.set_doomed(victim->meta.uid, false);
  const Instant retry = step_.now.instant + kEvictionBackoff.after(failed_evictions_);
  // Any nominee of the node may have counted on the victim's leaving, not only the one that asked for it.
  for (const auto& [uid, nominee] : view_.nominees()) {
    if (nominee.node == node) queue_.retry_if_parked(nominee.uid(), retry);
  }
  step_.effects.emplace_back(failed_scheduling_event(
      *preemptor, fmt::format("cannot preempt {}: {}", victim->meta.full_name(), answer.error)));
}

void Placer::handle(const VolumeAnswered& answer) {
  --other_writes_;
  // The pod that waits for this choice will find it undone.
  if (answer.outcome != WriteOutcome::kApplied) view_.retract(answer.request.changed);
}

void Placer::tick() {
  if (can_write()) advance();
  conditions_.send_due(step_.now.instant, step_.effects);
}

Instant Placer::next_wakeup() const {
  if (!can_write()) return conditions_.next_wakeup();
  return std::min({queue_.next_wakeup(), reservations_.next_wakeup(), volume_waits_.next_wakeup(),
                   hold_waits_.next_wakeup(), conditions_.next_wakeup()});
}

void Placer::advance() {
  const Instant now = step_.now.instant;
  if (reservations_.resend_one_due(now, step_.effects)) return;
  if (const std::optional<VolumeWaits::Ended> ended = volume_waits_.take_ended(view_, now))
    return end_volume_wait(*ended);
  if (const std::optional<std::string> uid = hold_waits_.take_ready()) return decide_again(*uid);
  if (const std::optional<std::string> uid = hold_waits_.take_late(now)) {
    return give_up_place(
        *uid, fmt::format("timed out waiting for the hold pods of its cards on node {}: see their events",
                          view_.find_pod(*uid)->node));
  }
  if (const PodInfo* pod = queue_.take(now)) attempt(*pod);
}

void Placer::attempt(const PodInfo& waiting) {
  const Attempt tried(view_, waiting, settings_);
  const Placement* placement = tried.placement();
  step_.effects.emplace_back(Decided{.fits = placement != nullptr});
  placement != nullptr ? reserve(tried.pod(), *placement)
                       : park(tried.pod(), tried.no_fit(), tried.preemption());
}

void Placer::reserve(const PodInfo& pod, const Placement& placement) {
  const NodeState& node = *placement.node;
  // A nomination here outlasts the reservation, in case the bind is refused.
  if (const PodInfo* nominee = view_.find_nominee(pod.uid());
      nominee != nullptr && nominee->node != node.name()) {
    view_.withdraw_nomination(pod.uid());
  }
  view_.place(pod.on(node.name(), placement.cards));
  if (!placement.volumes.empty()) return wait_for_volumes(pod, placement);
  if (const PodInfo& placed = *view_.find_pod(pod.uid());
      settings_.holds && HoldWaits::must_wait(placed, node))
    return wait_for_holds(placed);

  queue_.hold(pod.uid(), "binding");
  conditions_.withdraw(pod.uid());
  reservations_.reserve({.pod = pod.object,
                         .node = node.name(),
                         .annotations = allocation_annotations(*pod.object, pod.demand.gpu, placement.cards,
                                                               node.cards(), step_.now.wall)},
                        step_.effects);
}

void Placer::wait_for_volumes(const PodInfo& pod, const Placement& placement) {
  const std::string& node = placement.node->name();
  volume_waits_.begin(pod.uid(), node, placement.volumes, step_.now.instant + settings_.volume_timeout);
  for (const kube::Object& changed : objects_changed_by(placement.volumes, node)) {
    // At once, so that no other pod is given the same volume.
    view_.assume(changed);
    step_.effects.emplace_back(ChooseVolume{changed});
    ++other_writes_;
  }
  view_.withdraw_nomination(pod.uid());
  queue_.hold(pod.uid(), "waiting_for_volumes");
  report(pod.uid(), std::string(kWaitingForVolumes),
         fmt::format("holding its place on node {} until its claims are bound", node));
}

void Placer::end_volume_wait(const VolumeWaits::Ended& ended) {
  ended.outcome ? decide_again(ended.uid)
                : give_up_place(ended.uid, "binding volumes failed: " + ended.outcome.error().message);
}

// It takes a second or so, which is not worth a write to the pod.
void Placer::wait_for_holds(const PodInfo& placed) {
  hold_waits_.begin(placed, step_.now.instant + settings_.hold_timeout);
  view_.withdraw_nomination(placed.uid());
  queue_.hold(placed.uid(), "waiting_for_holds");
  conditions_.withdraw(placed.uid());
}

// Minutes may have passed, so the pod is judged again, beginning with the place that it held.
void Placer::decide_again(const std::string& uid) {
  const PodInfo held = *view_.find_pod(uid);
  view_.remove_pod(uid);
  view_.nominate(held);
  attempt(*queue_.find(uid));
}

void Placer::give_up_place(const std::string& uid, std::string why) {
  const int failures = queue_.count_failure(uid, view_.find_pod(uid)->node);
  view_.remove_pod(uid);
  queue_.delay(uid, step_.now.instant + kWaitBackoff.after(failures));
  report(uid, "SchedulerError", std::move(why));
}

// For a pod that has a place, and has not been sent anywhere yet.
void Placer::step_back(const std::string& uid) {
  view_.remove_pod(uid);
  queue_.delay(uid, step_.now.instant);
}

void Placer::park(const PodInfo& pod, const NoFit& no_fit, const Preemption& preemption) {
  const std::optional<Clearance>& clearance = preemption.clearance;
  // The cluster autoscaler acts on exactly this reason.
  report(pod.uid(), "Unschedulable", explain(no_fit) + explain(preemption),
         clearance ? clearance->node->name() : "");
  queue_.park(pod.uid(), Wait(pod.demand, no_fit, preemption.wake_on),
              clearance ? "preempting" : main_reason(no_fit), step_.now.instant);
  if (const std::optional<Tiers> tiers = Tiers::of(pod, view_); tiers && tiers->moves_on_at())
    queue_.retry_if_parked(pod.uid(), step_.now.instant + (*tiers->moves_on_at() - step_.now.wall));
  clearance ? make_room(pod, *clearance) : view_.withdraw_nomination(pod.uid());
}

void Placer::make_room(const PodInfo& pod, const Clearance& clearance) {
  const std::string& node = clearance.node->name();
  for (const PodInfo* victim : clearance.victims) {
    const std::string uid = victim->uid();
    if (volume_waits_.cancel(uid) || hold_waits_.cancel(uid)) {
      step_back(uid);
    } else {
      view_.set_doomed(uid, true);
      step_.effects.emplace_back(Evict{victim->object, pod.object, node});
      ++other_writes_;
    }
  }
  view_.nominate(pod.on(node, clearance.cards));
}

void Placer::report(const std::string& uid, std::string reason, std::string message,
                    std::string nominated_node) {
  conditions_.want(queue_.find(uid)->object,
                   {{std::move(reason), std::move(message)}, std::move(nominated_node)}, step_.now.instant);
}

}  // namespace gpushare::scheduler

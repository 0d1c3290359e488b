#include "cli/why/diagnosis.h"

#include "allocator/annotations.h"
#include "allocator/holds.h"
#include "cli/cluster/occupancy.h"
#include "cli/output/words.h"
#include "cli/why/remedies.h"
#include "cli/why/stand_ins.h"
#include "common/text.h"
#include "scheduler/core/attempt.h"
#include "scheduler/core/explain.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::cli {
namespace {

using scheduler::ClusterView;
using scheduler::PodInfo;

// A rolling update starts the new replica before it ends the old one, which on a full cluster is never.
std::optional<std::string> find_blocking_old_replica(const PodInfo& pod, ClusterView& view,
                                                     const scheduler::Settings& settings) {
  constexpr std::size_t kEnoughToTry = 50;
  if (!pod.object->workload.starts_with("Deployment/")) return std::nullopt;
  std::vector<PodInfo> old_replicas;
  view.for_each_pod([&](const PodInfo& other, const scheduler::NodeState&) {
    const bool same_workload =
        other.meta().ns == pod.meta().ns && other.object->workload == pod.object->workload;
    const bool is_old =
        other.meta().labels.get("pod-template-hash") != pod.meta().labels.get("pod-template-hash");
    if (same_workload && is_old && !other.leaving() && old_replicas.size() < kEnoughToTry)
      old_replicas.push_back(other);
  });
  for (const PodInfo& old : old_replicas) {
    view.remove_pod(old.uid());
    const bool fits = std::holds_alternative<scheduler::Placement>(scheduler::decide(view, pod, settings));
    view.place(old);
    if (fits) return old.meta().name;
  }
  return std::nullopt;
}

std::vector<std::string> rollout_advice(const PodInfo& pod, const std::string& old_replica) {
  return {
      fmt::format("Its rolling update is stuck: it would fit once its own old replica {} has gone, and that "
                  "one stays until this one runs. Let the old one go first:",
                  old_replica),
      fmt::format(
          R"(  kubectl patch deployment {} -n {} -p '{{"spec":{{"strategy":{{"rollingUpdate":{{"maxSurge":0,"maxUnavailable":1}}}}}}}}')",
          split(pod.object->workload, "/").back(), pod.meta().ns)};
}

Diagnosis diagnose_bound(const kube::Ref<kube::Pod>& pod, const ClusterView& view) {
  Diagnosis diagnosis{.state = "bound",
                      .summary = "It is scheduled.",
                      .node = pod->node_name,
                      .cards = recorded_allocation(*pod)};
  const PodInfo placed = PodInfo(pod).on(diagnosis.node, diagnosis.cards);
  const scheduler::NodeState* node = view.find_node(diagnosis.node);
  if (placed.share() != nullptr && node != nullptr && !node->cards().slots_of(placed.cards))
    diagnosis.advice = {
        fmt::format("Its share counts against every card there: {}.", why_no_card(placed, *node))};
  if (is_hold(*pod)) {
    diagnosis.advice = {fmt::format(
        "It is a hold: it shows other schedulers that the shared card {} is taken.", held_card(*pod))};
  }
  return diagnosis;
}

std::vector<std::string> waiting_advice(const PodInfo& pod, const scheduler::NoFit& no_fit, ClusterView& view,
                                        const scheduler::Settings& settings) {
  if (no_fit.objection) return {"To fit: " + remedy({{.reason = no_fit.objection->reason}}) + "."};
  if (const auto old_replica = find_blocking_old_replica(pod, view, settings))
    return rollout_advice(pod, *old_replica);
  const std::optional<scheduler::Tiers> tiers = scheduler::Tiers::of(pod, view);
  const std::optional<WallTime> moves_on = tiers ? tiers->moves_on_at() : std::nullopt;
  if (!moves_on) return {};
  return {fmt::format("It may try the next unit of its ResourcePolicy in {}.", age(view.time(), *moves_on))};
}

Diagnosis diagnose_unplaced(const PodInfo& waiting, ClusterView& view, const scheduler::Settings& settings) {
  const scheduler::Attempt tried(view, waiting, settings);
  const PodInfo& pod = tried.pod();
  if (const scheduler::Placement* placement = tried.placement()) {
    Diagnosis fits{.state = "fits",
                   .summary = "It fits now.",
                   .node = placement->node->name(),
                   .cards = placement->cards};
    // Volumes, a failing bind and a node that rejects pods are known only to the running scheduler.
    const std::optional<kube::NotScheduled>& said = pod.object->status->not_scheduled;
    fits.advice = {said ? "The scheduler last said: " + said->message : "No scheduler has looked at it yet.",
                   "If it stays pending, `kubectl gpushare doctor` tells whether the scheduler runs."};
    return fits;
  }
  const scheduler::NoFit& no_fit = tried.no_fit();
  const scheduler::Preemption& preemption = tried.preemption();
  Diagnosis diagnosis{.state = preemption.clearance ? "preempts" : "waits",
                      .message = explain(no_fit) + explain(preemption),
                      .obstacles = find_obstacles(pod, view)};
  diagnosis.summary =
      diagnosis.obstacles.empty() ? diagnosis.message : "No node can take it now." + explain(preemption);
  if (preemption.clearance) {
    diagnosis.node = preemption.clearance->node->name();
    diagnosis.cards = preemption.clearance->cards;
    for (const PodInfo* victim : preemption.clearance->victims)
      diagnosis.victims.push_back(victim->meta().full_name());
  } else {
    diagnosis.advice = waiting_advice(pod, no_fit, view, settings);
  }
  return diagnosis;
}

// Any scheduler can place a pod that asks for no share.
std::string other_scheduler_advice(const PodInfo& pod, const scheduler::Settings& settings) {
  if (pod.share() != nullptr)
    return fmt::format("To have it placed card by card, set spec.schedulerName to {}.",
                       settings.names.front());
  const std::optional<kube::NotScheduled>& said = pod.object->status->not_scheduled;
  return said ? "Its scheduler last said: " + said->message : "Its scheduler has not looked at it yet.";
}

void add_stand_ins(std::vector<std::string> stand_ins, Diagnosis& diagnosis) {
  if (stand_ins.empty()) return;
  diagnosis.advice.push_back(
      fmt::format("The autoscaler has been asked for a node for pods like this one, by the stand-in{} {}.",
                  stand_ins.size() == 1 ? "" : "s", some_of(stand_ins, 3)));
  diagnosis.advice.emplace_back("If none comes, the autoscaler's events on a stand-in say why.");
  diagnosis.stand_ins = std::move(stand_ins);
}

}  // namespace

Diagnosis diagnose(const kube::Ref<kube::Pod>& pod, const std::vector<kube::Ref<kube::Pod>>& pods,
                   ClusterView& view, const scheduler::Settings& settings) {
  if (pod->over()) {
    const std::string cause = pod->status->reason.empty() ? "" : fmt::format(" ({})", pod->status->reason);
    return {.state = "finished", .summary = fmt::format("It has ended{}, and holds nothing.", cause)};
  }
  if (pod->bound()) return diagnose_bound(pod, view);
  if (is_stand_in(*pod)) {
    return {
        .state = "stand-in",
        .summary =
            "It is a stand-in: it never runs, and asks the autoscaler for a node for GPU pods that wait."};
  }
  const PodInfo waiting(pod);
  Diagnosis diagnosis = diagnose_unplaced(waiting, view, settings);
  if (!settings.serves(*pod)) {
    diagnosis.state = "other-scheduler";
    diagnosis.summary = fmt::format("It is left to \"{}\". With this scheduler: {}",
                                    pod->spec->scheduler_name, diagnosis.summary);
    diagnosis.advice = {other_scheduler_advice(waiting, settings)};
  } else if (pod->spec->gated) {
    diagnosis.state = "gated";
    diagnosis.summary = "It is held back by its schedulingGates. Without them: " + diagnosis.summary;
    diagnosis.advice = {"Whoever set spec.schedulingGates must remove them."};
  } else if (diagnosis.state == "waits") {
    add_stand_ins(stand_ins_for(waiting, pods), diagnosis);
  }
  return diagnosis;
}

}  // namespace gpushare::cli

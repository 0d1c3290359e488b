#include "cli/fit/rehearsal.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cli/fit/holds.h"
#include "common/text.h"
#include "scheduler/core/attempt.h"
#include "scheduler/core/explain.h"
#include "scheduler/core/volumes/claims.h"

namespace gpushare::cli {
namespace {

using scheduler::PodInfo;

bool is_replica_of(const kube::Pod& pod, const Workload& workload) {
  const kube::ObjectMeta& meta = workload.pod.object.meta;
  if (pod.meta.ns != meta.ns) return false;
  if (workload.kind == "Pod") return pod.meta.name == meta.name;
  if (workload.kind != "CronJob") return pod.workload == workload.kind + "/" + meta.name;
  // A CronJob names each Job after itself and the minute.
  const std::string prefix = fmt::format("Job/{}-", meta.name);
  return pod.workload.starts_with(prefix) && parse_integer(pod.workload.substr(prefix.size())) > 1'000'000;
}

class Rehearsal {
 public:
  Rehearsal(const Admission& admission, const scheduler::Settings& settings, scheduler::ClusterView& view)
      : admission_(admission), settings_(settings), view_(view) {}

  void create_claim(kube::Claim claim) {
    const std::string name = claim.meta.full_name();
    if (view_.catalog().find<kube::Claim>(name) != nullptr) return;
    claim.meta.uid = "new:" + name;
    if (!scheduler::waits_for_node(claim, view_.catalog())) bound_elsewhere_.insert(name);
    view_.put(std::make_shared<const kube::Claim>(std::move(claim)));
  }

  // Of those that select a pod the oldest counts, and an update leaves a policy its age.
  void apply_policy(kube::ResourcePolicy policy) {
    const auto* present = view_.catalog().find<kube::ResourcePolicy>(policy.meta.full_name());
    policy.meta.created = present != nullptr ? present->meta.created : view_.time();
    view_.put(std::make_shared<const kube::ResourcePolicy>(std::move(policy)));
  }

  void place_replicas(const kube::Pod& admitted, Fit& fit) {
    for (int index = 0; index < fit.workload->replicas; ++index) {
      const PodInfo pod(make_replica(admitted, index, fit));
      view_.announce(pod);
      Result<Fit::Replica> replica = place(pod);
      if (!replica) {
        fit.obstacle = replica.error().message;
        return;
      }
      fit.placed.push_back(*std::move(replica));
    }
  }

  // One that finds no place goes on waiting, and takes nothing.
  void place_waiting(const kube::Ref<kube::Pod>& pod) { static_cast<void>(place(PodInfo(pod))); }

 private:
  Result<Fit::Replica> place(const PodInfo& waiting) {
    const scheduler::Attempt tried(view_, waiting, settings_);
    if (tried.placement() != nullptr) return book(tried.pod(), *tried.placement(), {});
    const scheduler::Preemption& preemption = tried.preemption();
    if (!preemption.clearance) return Error{explain(tried.no_fit()) + explain(preemption)};

    std::vector<std::string> victims = clear(tried.pod(), *preemption.clearance);
    const scheduler::Decision decision = scheduler::decide(view_, tried.pod(), settings_);
    if (const auto* no_fit = std::get_if<scheduler::NoFit>(&decision)) return Error{explain(*no_fit)};
    return book(tried.pod(), std::get<scheduler::Placement>(decision), std::move(victims));
  }

  Fit::Replica book(const PodInfo& pod, const scheduler::Placement& placement,
                    std::vector<std::string> victims) {
    const std::string& node = placement.node->name();
    for (const kube::Object& changed : scheduler::objects_changed_by(placement.volumes, node))
      view_.assume(changed);
    view_.withdraw_nomination(pod.uid());
    view_.place(pod.on(node, placement.cards));
    settle_holds(*placement.node, view_);
    return {node, placement.cards, std::move(victims)};
  }

  // Returns the names of the victims. Lower pods that are leaving anyway go with them.
  std::vector<std::string> clear(const PodInfo& pod, const scheduler::Clearance& clearance) {
    std::vector<std::string> victims;
    std::vector<std::string> gone;
    for (const PodInfo* other : clearance.node->pods()) {
      const bool is_victim = std::ranges::find(clearance.victims, other) != clearance.victims.end();
      if (is_victim) victims.push_back(other->meta().full_name());
      if (is_victim || (other->leaving() && other->spec().priority < pod.spec().priority))
        gone.push_back(other->uid());
    }
    view_.nominate(pod.on(clearance.node->name(), clearance.cards));
    for (const std::string& uid : gone) view_.remove_pod(uid);
    settle_holds(*clearance.node, view_);
    return victims;
  }

  kube::Ref<kube::Pod> make_replica(const kube::Pod& admitted, int index, Fit& fit) {
    kube::Pod pod = admitted;
    if (fit.workload->kind != "Pod") pod.meta.name += fmt::format("-{}", index);
    pod.meta.uid = fmt::format("new:{}", replicas_made_++);
    pod.meta.created = view_.time();
    std::erase_if(pod.spec.edit().claims, [](const kube::ClaimUse& use) { return use.ephemeral; });
    for (const ClaimTemplate& each : fit.workload->claim_templates) {
      kube::Claim claim = admission_.admit(each.claim);
      // An ephemeral claim is always new, so it gets a name that no claim has.
      claim.meta.name = each.volume + "-" + (each.ephemeral ? pod.meta.uid : pod.meta.name);
      pod.spec.edit().claims.push_back({claim.meta.name});
      create_claim(std::move(claim));
    }
    const auto is_unknown = [&](const kube::ClaimUse& use) {
      return bound_elsewhere_.contains(pod.meta.ns + "/" + use.claim);
    };
    if (std::erase_if(pod.spec.edit().claims, is_unknown) > 0 && index == 0) {
      fit.notes.emplace_back(
          "It has new claims that are bound without the scheduler. Their volumes are taken to reach every "
          "node.");
    }
    return std::make_shared<const kube::Pod>(std::move(pod));
  }

  const Admission& admission_;
  const scheduler::Settings& settings_;
  scheduler::ClusterView& view_;
  std::set<std::string> bound_elsewhere_;
  int replicas_made_ = 0;
};

// A pod that our scheduler would never see is judged as if it would, with a note.
void take_as_ours(kube::Pod& pod, const scheduler::Settings& settings, Fit& fit) {
  const std::optional<GpuRequest> request = demand_of(pod).gpu;
  if (!request) fit.notes.emplace_back("It asks for no GPU.");
  if (!settings.serves(pod)) {
    const std::string consequence =
        request && !request->exclusive
            ? "To be placed like this it needs schedulerName: " + settings.names.front()
            : "That scheduler may choose other nodes";
    fit.notes.push_back(fmt::format("It is left to \"{}\". {}.", pod.spec->scheduler_name, consequence));
  }
  if (pod.spec->gated) fit.notes.emplace_back("It will wait until its schedulingGates are removed.");
  if (pod.bound()) {
    fit.notes.push_back(
        fmt::format("Its nodeName bypasses every scheduler. Only node {} was tried.", pod.node_name));
    const kube::Requirement on_that_node{.key = "metadata.name",
                                         .values = {std::exchange(pod.node_name, "")}};
    pod.spec.edit().node_affinity.required = kube::NodeSelector{{{.fields = {on_that_node}}}};
  }
}

// Returns how many there were.
int remove_replicas(const Workload& workload, std::vector<kube::Ref<kube::Pod>>& pods,
                    scheduler::ClusterView& view) {
  const auto is_replica = [&](const kube::Ref<kube::Pod>& pod) { return is_replica_of(*pod, workload); };
  for (const kube::Ref<kube::Pod>& pod : pods) {
    if (is_replica(pod)) view.erase(kube::Kind::kPod, pod->meta.uid);
  }
  return static_cast<int>(std::erase_if(pods, is_replica));
}

}  // namespace

Result<std::vector<Fit>> rehearse(const Manifest& manifest, const Admission& admission,
                                  std::vector<kube::Ref<kube::Pod>> pods, const scheduler::Settings& settings,
                                  scheduler::ClusterView& view) {
  Rehearsal rehearsal(admission, settings, view);
  for (const NewClaim& claim : manifest.claims) rehearsal.create_claim(admission.admit(claim));
  for (const kube::ResourcePolicy& policy : manifest.policies) rehearsal.apply_policy(policy);

  std::vector<Fit> fits(manifest.workloads.size());
  std::vector<std::pair<kube::Ref<kube::Pod>, Fit*>> turns;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const Workload& workload = manifest.workloads[i];
    Result<kube::Pod> admitted = admission.admit(workload.pod);
    if (!admitted) return admitted.error().within(workload.title());
    fits[i].workload = &workload;
    take_as_ours(*admitted, settings, fits[i]);
    admitted->meta.created = WallTime::max();
    turns.emplace_back(std::make_shared<const kube::Pod>(*std::move(admitted)), &fits[i]);

    fits[i].replaced = remove_replicas(workload, pods, view);
  }
  for (const scheduler::NodeState* node : view.nodes()) settle_holds(*node, view);
  for (const kube::Ref<kube::Pod>& pod : pods) {
    if (settings.would_try(*pod)) turns.emplace_back(pod, nullptr);
  }

  std::ranges::stable_sort(turns, {}, [](const auto& turn) {
    return std::pair(-std::int64_t{turn.first->spec->priority}, turn.first->meta.created);
  });
  for (const auto& [pod, fit] : turns) {
    if (fit != nullptr) {
      rehearsal.place_replicas(*pod, *fit);
    } else {
      rehearsal.place_waiting(pod);
    }
  }
  return fits;
}

}  // namespace gpushare::cli

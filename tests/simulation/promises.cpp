#include "tests/simulation/promises.h"

#include <algorithm>

#include "tests/simulation/api_server.h"

namespace gpushare::simulation {
namespace {

void check_waiting_pod(const Pod& pod, const World& world) {
  const Tenants tenants = tenants_of(world);
  for (const auto& [name, node] : world.all<Node>()) {
    require(!obstacle_with_nominees(pod, node, tenants, world).empty(), pod.name, " waits, but fits ", name);
    require(!obstacle_with_nominees(pod, node, survivors(pod, node, tenants), world).empty(), pod.name,
            " waits, but could preempt on ", name);
  }
  const std::size_t nodes = world.all<Node>().size();
  const std::string opening = nodes == 0 ? "no nodes" : fmt::format("0/{} nodes are available: ", nodes);
  require(pod.reason == "Unschedulable" && pod.message.starts_with(opening), pod.name, " says ", pod.reason,
          ": ", pod.message);
  require(pod.nominated_node.empty(), pod.name, " is still nominated");
}

void check_holds(const Pod& pod, const World& world) {
  if (!world.find<Node>(pod.node)->serves_whole_cards) return;
  for (const int card : pod.cards) {
    bool present = false;
    bool in_force = false;
    for (const Pod& hold : tenants_of(world)) {
      if (hold.node != pod.node || hold.held_card != card) continue;
      present = true;
      in_force |= hold.phase == Pod::Phase::kRunning && !hold.terminating;
    }
    require(pod.form == Pod::Form::kWhole ? !present : in_force, pod.name,
            " did not wait for its card's hold");
  }
}

}  // namespace

// Shares that others place can overfill a card, and nothing can be done about that.
void check_cards(const World& world) {
  Tenants ours = tenants_of(world);
  std::erase_if(ours, [](const Pod& pod) { return !pod.ours; });
  for (const auto& [name, node] : world.all<Node>()) {
    for (int card = 0; card < std::ssize(node.cards); ++card) {
      require(free_on_card(node, card, ours) >= 0, "a card is overfilled on ", name);
    }
  }
}

void check_at_rest(const World& world, Stage& stage) {
  for (const auto& [name, pod] : world.all<Pod>()) {
    if (!pod.ours || !pod.waits()) continue;
    check_waiting_pod(pod, world);
    stage.count("pod rightly left waiting");
  }
}

void Auditor::check(const scheduler::Bind& bind) {
  const Pod pod = bound_by(bind, waiting_pod(*bind.pod));
  if (const auto sent = bindings_.find(pod.name); sent != bindings_.end()) {
    const Pod& first = sent->second.pod;
    require(pod.node == first.node && pod.cards == first.cards, pod.name, " was sent to two places");
    return;
  }
  require(std::ssize(pod.cards) == pod.card_count, pod.name, " has the wrong record");
  const Claim* claim = told_.find<Claim>(pod.claim);
  require(claim == nullptr || !claim->volume.empty(), pod.name, " was bound before its claim");
  check_fit(pod, bind.node, tenants());
  if (holds_) check_holds(pod, told_);
  bindings_[pod.name] = {pod};
}

void Auditor::check(const scheduler::SetCondition& update) const { waiting_pod(*update.pod); }

void Auditor::check(const scheduler::Evict& eviction) const {
  const Pod& preemptor = waiting_pod(*eviction.preemptor);
  const Tenants before = tenants();
  const auto victim = std::ranges::find(before, eviction.victim->meta.name, &Pod::name);
  require(victim != before.end() && victim->node == eviction.node && may_evict(preemptor, *victim),
          preemptor.name, " may not evict ", eviction.victim->meta.name);
  check_fit(preemptor, eviction.node, survivors(preemptor, {.name = eviction.node}, before));
}

void Auditor::check(const scheduler::ChooseVolume& choice) const {
  const auto* volume = std::get_if<kube::Ref<kube::Volume>>(&choice.changed);
  if (volume == nullptr) return;
  const Claim* claim = told_.find<Claim>((*volume)->claim_ref.value_or(kube::Volume::ClaimRef{}).name);
  require(claim != nullptr && claim->local && claim->volume.empty() &&
              claim->size <= told_.find<Volume>((*volume)->meta.name)->size,
          (*volume)->meta.name, " does not suit its claim");
}

void Auditor::note(const scheduler::BindAnswered& answer) {
  using scheduler::WriteOutcome;
  Sent& sent = bindings_.at(answer.uid);
  sent.may_have_landed |=
      answer.outcome == WriteOutcome::kApplied || answer.outcome == WriteOutcome::kUnknown;
  if (!sent.may_have_landed) bindings_.erase(answer.uid);
}

const Pod& Auditor::waiting_pod(const kube::Pod& pod) const {
  const Pod* known = told_.find<Pod>(pod.meta.name);
  require(known != nullptr && known->ours && known->waits(), pod.meta.name, " is not ours to schedule");
  return *known;
}

Tenants Auditor::tenants() const {
  Tenants tenants = tenants_of(told_);
  for (const auto& [name, sent] : bindings_) {
    const Pod* known = told_.find<Pod>(name);
    if (known != nullptr && known->waits()) tenants.push_back(sent.pod);
  }
  return tenants;
}

void Auditor::check_fit(Pod pod, const std::string& node, const Tenants& tenants) const {
  // The place that a pod holds while it waits for a volume or a hold cannot be seen from outside, and may be
  // just what satisfies another's affinity or spread.
  for (const auto& [name, other] : told_.all<Pod>()) {
    if (name != pod.name && other.waits() && (!other.claim.empty() || (holds_ && other.card_count > 0))) {
      pod.joins_in_zone.clear();
      pod.spreads_over_zones = false;
    }
  }
  const Node* host = told_.find<Node>(node);
  require(host != nullptr, pod.name, " was sent to the missing ", node);
  const std::string found = obstacle_with_nominees(pod, *host, tenants, told_);
  require(found.empty(), pod.name, " was sent to ", node, " in spite of ", found);
}

}  // namespace gpushare::simulation

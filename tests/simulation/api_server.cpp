#include "tests/simulation/api_server.h"

#include "tests/simulation/promises.h"

namespace gpushare::simulation {
namespace {

using scheduler::WriteOutcome;

// For a write that is conditional on the object's version.
template <typename T>
std::optional<T> if_unchanged(const kube::ObjectMeta& meta, const Store& store) {
  const T* object = store.world().find<T>(meta.name);
  if (object == nullptr || std::to_string(object->version) != meta.resource_version) return std::nullopt;
  return *object;
}

}  // namespace

Pod bound_by(const scheduler::Bind& bind, Pod pod) {
  pod.node = bind.node;
  pod.reason = pod.message = "";
  pod.allocation = bind.annotations.get("gpushare.dev/allocation");
  json::Parser parser;
  if (const Result<json::View> record = parser.parse(pod.allocation)) {
    for (const json::View gpu : (*record)["gpus"].items())
      pod.cards.push_back(static_cast<int>(gpu["index"].integer().value_or(-1)));
  }
  return pod;
}

WriteOutcome land(const scheduler::Bind& bind, Store& store, Stage& stage) {
  const Pod* pod = store.world().find<Pod>(bind.pod->meta.name);
  if (pod == nullptr || !pod->waits()) return WriteOutcome::kOutdated;
  stage.count(pod->nominated_node == bind.node ? "nominee bound" : "pod bound");
  if (pod->card_count > 1) stage.count("several cards bound");
  if (pod->form != Pod::Form::kUnits)
    stage.count(pod->form == Pod::Form::kFine ? "fine share bound" : "whole card bound");
  store.put(bound_by(bind, *pod));
  check_cards(store.world());
  return WriteOutcome::kApplied;
}

WriteOutcome land(const scheduler::SetCondition& update, Store& store, Stage& stage) {
  std::optional<Pod> pod = if_unchanged<Pod>(update.pod->meta, store);
  if (!pod) return WriteOutcome::kOutdated;
  pod->reason = update.status.condition.reason;
  pod->message = update.status.condition.message;
  pod->nominated_node = update.status.nominated_node;
  stage.count(pod->reason);
  store.put(*std::move(pod));
  return WriteOutcome::kApplied;
}

WriteOutcome land(const scheduler::Evict& eviction, Store& store, Stage& stage) {
  const Pod* victim = store.world().find<Pod>(eviction.victim->meta.name);
  if (victim == nullptr) return WriteOutcome::kOutdated;
  stage.count("pod evicted");
  store.delete_pod(*victim);
  return WriteOutcome::kApplied;
}

WriteOutcome land(const scheduler::ChooseVolume& choice, Store& store, Stage& stage) {
  const kube::ObjectMeta& meta = kube::meta_of(choice.changed);
  if (const auto* selecting = std::get_if<kube::Ref<kube::Claim>>(&choice.changed)) {
    std::optional<Claim> claim = if_unchanged<Claim>(meta, store);
    if (!claim) return WriteOutcome::kOutdated;
    require(!claim->local && claim->selected_node.empty(), "a node was wrongly selected for ", claim->name);
    claim->selected_node = (*selecting)->selected_node;
    store.put(*std::move(claim));
    return WriteOutcome::kApplied;
  }
  std::optional<Volume> volume = if_unchanged<Volume>(meta, store);
  if (!volume) return WriteOutcome::kOutdated;
  require(volume->claim.empty(), "a second claim was given ", volume->name);
  const auto claim =
      std::get<kube::Ref<kube::Volume>>(choice.changed)->claim_ref.value_or(kube::Volume::ClaimRef{});
  volume->claim = claim.name;
  volume->claim_ns = claim.ns;
  stage.count("pre-made volume chosen");
  store.put(*std::move(volume));
  return WriteOutcome::kApplied;
}

}  // namespace gpushare::simulation

#include "scheduler/core/foreign_binds.h"

#include "allocator/names.h"

namespace gpushare::scheduler {
namespace {

void report_foreign_bind(const kube::Pod& pod, Effects& effects) {
  effects.emplace_back(RecordEvent{
      {.regarding = kube::reference_to(pod),
       .type = kube::Event::Type::kWarning,
       .reason = std::string(kForeignBindReason),
       .action = "Binding",
       .note = fmt::format("Somebody else has bound it to {}: a second scheduler that serves the name {}, or "
                           "a killed one whose write landed late",
                           pod.node_name, pod.spec->scheduler_name),
       .controller = pod.spec->scheduler_name}});
}

}  // namespace

bool ForeignBinds::Tries::explain(const kube::Pod& pod) const {
  if (applied) return true;
  return in_doubt && pod.node_name == node && pod.meta.annotations.get(names::kAllocation) == allocation;
}

void ForeignBinds::note_binds_among(const Effects& effects) {
  for (const Effect& effect : effects) {
    const auto* bind = std::get_if<Bind>(&effect);
    if (bind == nullptr) continue;
    Tries& tries = tries_[bind->pod->meta.uid];
    tries.node = bind->node;
    tries.allocation = bind->annotations.get(names::kAllocation);
    tries.unanswered = true;
  }
}

void ForeignBinds::answered(const BindAnswered& answer, Effects& effects) {
  const auto found = tries_.find(answer.uid);
  if (found == tries_.end()) return;
  Tries& tries = found->second;
  tries.unanswered = false;
  tries.applied |= answer.outcome == WriteOutcome::kApplied;
  tries.in_doubt |= answer.outcome == WriteOutcome::kUnknown;
  if (const kube::Ref<kube::Pod> pod = tries.bound) seen_bound(pod, effects);
}

void ForeignBinds::seen_bound(const kube::Ref<kube::Pod>& pod, Effects& effects) {
  const auto found = tries_.find(pod->meta.uid);
  if (found == tries_.end()) return report_foreign_bind(*pod, effects);
  Tries& tries = found->second;
  if (tries.unanswered) {
    tries.bound = pod;
    return;
  }
  if (!tries.explain(*pod)) report_foreign_bind(*pod, effects);
  tries_.erase(found);
}

void ForeignBinds::forget(const std::string& uid) {
  if (const auto found = tries_.find(uid); found != tries_.end() && !found->second.bound) tries_.erase(found);
}

}  // namespace gpushare::scheduler

#include "scheduler/controllers/hold_pods.h"

#include <set>

#include "allocator/holds.h"
#include "allocator/names.h"
#include "scheduler/core/holds.h"

namespace gpushare::scheduler {
namespace {

Blueprint hold_for(std::string_view uuid, const std::string& node, const PodTemplate& from,
                   const OwnPods& own) {
  Blueprint hold{.name = name_for(from, fmt::format("{} {}", node, uuid)),
                 .labels = own.labels_for(kHoldRole),
                 .spec = {{"nodeName", node}}};
  hold.annotations.set(names::kHeldCard, uuid);
  hold.resources.set(names::kWholeGpu, 1);
  return hold;
}

// It is the deletion that backs off, so that a hold which keeps failing stays long enough to be looked at.
Chore replacement_of(const kube::Ref<kube::Pod>& hold) {
  const std::string& why = hold->status->reason;
  return {.key = fmt::format("replace {} on {}", hold->meta.full_name(), hold->node_name),
          .action = DeletePod{hold},
          .announcement =
              kube::Event{
                  .regarding = kube::reference_to(*hold),
                  .type = kube::Event::Type::kWarning,
                  .reason = "HoldEnded",
                  .action = "Reconciling",
                  .note = fmt::format("the hold on card {} of node {} has ended{}{}, and is being replaced",
                                      held_card(*hold), hold->node_name, why.empty() ? "" : " with ", why)},
          .recurs = true};
}

}  // namespace

Chores hold_chores(const std::string& node_name, const NodeState* node, const kube::Ref<PodTemplate>& from,
                   const OwnPods& own) {
  Chores chores;
  std::set<std::string_view> unheld = node != nullptr ? cards_to_hold(*node) : std::set<std::string_view>();
  for (const auto& [name, pod] : own.on(node_name)) {
    // The kubelet counts a terminating hold too, and would reject a second one for its card.
    const bool needed = unheld.erase(held_card(*pod)) > 0;
    if (pod->meta.terminating) continue;
    if (!needed) {
      chores.push_back(deletion_of(pod));
    } else if (pod->finished()) {
      chores.push_back(replacement_of(pod));
    }
  }
  if (node == nullptr || from == nullptr || is_being_drained(node->object())) return chores;
  for (const std::string_view uuid : unheld)
    chores.push_back(creation_of(from, hold_for(uuid, node_name, *from, own)));
  return chores;
}

}  // namespace gpushare::scheduler

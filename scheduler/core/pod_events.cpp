#include "scheduler/core/pod_events.h"

#include "allocator/annotations.h"

namespace gpushare::scheduler {

RecordEvent scheduled_event(const kube::Pod& pod) {
  std::string note = fmt::format("Successfully assigned {} to {}", pod.meta.full_name(), pod.node_name);
  for (const CardId& card : recorded_allocation(pod)) note += fmt::format(", card {}", card.index);
  return {{.regarding = kube::reference_to(pod),
           .reason = "Scheduled",
           .action = "Binding",
           .note = std::move(note),
           .controller = pod.spec->scheduler_name}};
}

RecordEvent failed_scheduling_event(const kube::Pod& pod, std::string message) {
  return {{.regarding = kube::reference_to(pod),
           .type = kube::Event::Type::kWarning,
           .reason = "FailedScheduling",
           .action = "Scheduling",
           .note = std::move(message),
           .controller = pod.spec->scheduler_name}};
}

RecordEvent preempted_event(const Evict& eviction) {
  return {{.regarding = kube::reference_to(*eviction.victim),
           .reason = "Preempted",
           .action = "Preempting",
           .note = fmt::format("Preempted by pod {} on node {}", eviction.preemptor->meta.uid, eviction.node),
           .controller = eviction.preemptor->spec->scheduler_name,
           .related = kube::reference_to(*eviction.preemptor)}};
}

}  // namespace gpushare::scheduler

#include "scheduler/controllers/chore.h"

#include <array>

#include "common/overloaded.h"

namespace gpushare::scheduler {

const ActionWords& words_for(const Action& action) {
  static constexpr std::array<ActionWords, std::variant_size_v<Action>> kWords = {{
      {"create", "create a hold or a stand-in", "FailedCreate"},
      {"delete", "delete a hold or a stand-in", "FailedDelete"},
      {"mark", "mark a stand-in as unschedulable", "FailedUpdate"},
      {"evict", "evict a marked pod", "FailedEviction"},
      {"annotate", "set a pod's deletion cost", "FailedUpdate"},
  }};
  return kWords.at(action.index());
}

kube::ObjectReference subject_of(const Action& action) {
  return std::visit(Overloaded{[](const CreatePod& create) {
                                 const kube::ObjectMeta& from = create.from->meta;
                                 return kube::ObjectReference{"PodTemplate", from.ns, from.name, from.uid};
                               },
                               [](const auto& change) { return kube::reference_to(*change.pod); }},
                    action);
}

}  // namespace gpushare::scheduler

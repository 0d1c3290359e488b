#include "scheduler/controllers/stand_ins/stand_in_pods.h"

#include <map>

#include "allocator/holds.h"
#include "allocator/names.h"

namespace gpushare::scheduler {
namespace {

Chore marking_of(const kube::Ref<kube::Pod>& pod) {
  return {
      fmt::format("mark {} at {}", pod->meta.uid, pod->meta.resource_version),
      MarkUnschedulable{pod,
                        "This pod never runs. It asks the autoscaler for a node on behalf of GPU pods that "
                        "fit no card, and goes when they are placed."}};
}

}  // namespace

std::vector<Blueprint> stand_in_blueprints(const std::vector<StandIn>& stand_ins, const PodTemplate& from,
                                           const OwnPods& own) {
  std::vector<Blueprint> blueprints;
  std::map<std::string, int> count_alike;
  for (const auto& [request, destination] : stand_ins) {
    json::Fields spec = destination.spec();
    spec.emplace_back("schedulerName", kStandInScheduler);
    const std::string asks = fmt::format("{} {} {} {}", request.get(names::kWholeGpu), request.cpu().count(),
                                         request.memory().count(), json::object(spec).str());
    blueprints.push_back({.name = name_for(from, fmt::format("{} {}", ++count_alike[asks], asks)),
                          .labels = own.labels_for(kStandInRole),
                          .resources = request,
                          .spec = std::move(spec)});
  }
  return blueprints;
}

Chores stand_in_chores(const std::vector<Blueprint>& wanted, const kube::Ref<PodTemplate>& from,
                       const OwnPods& own) {
  std::map<std::string, const Blueprint*> missing;
  for (const Blueprint& blueprint : wanted) missing.emplace(from->meta.ns + "/" + blueprint.name, &blueprint);

  Chores chores;
  std::size_t present = 0;
  for (const auto& [name, pod] : own.on("")) {
    const bool needed = missing.erase(name) > 0;
    if (pod->meta.terminating) continue;
    ++present;
    if (!needed || pod->finished()) {
      chores.push_back(deletion_of(pod));
    } else if (!pod->status->not_scheduled) {
      chores.push_back(marking_of(pod));
    }
  }
  // A new one waits until the one whose place it takes has gone, or the autoscaler would count both.
  for (const auto& [name, blueprint] : missing) {
    if (present++ < wanted.size()) chores.push_back(creation_of(from, *blueprint));
  }
  return chores;
}

}  // namespace gpushare::scheduler

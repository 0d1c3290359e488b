#include "cli/fit/admission.h"

#include "cli/cluster/snapshot.h"
#include "kubeclient/api/decode_parts.h"

namespace gpushare::cli {

std::vector<Source> Admission::sources(bool needs_storage) {
  const auto take_priority_class = [this](json::View object) {
    add_priority_class(object["metadata"]["name"].string(),
                       {kube::decode_int(object["value"]), object["preemptionPolicy"].text() != "Never",
                        object["globalDefault"].boolean().value_or(false)});
  };
  const auto take_runtime_class = [this](json::View object) {
    runtime_classes_[object["metadata"]["name"].string()] = {
        kube::decode_requests(object["overhead"]["podFixed"]),
        kube::decode_label_map(object["scheduling"]["nodeSelector"]),
        kube::decode_list(object["scheduling"]["tolerations"], kube::decode_toleration)};
  };
  std::vector<Source> sources = {optional_source({"/apis/scheduling.k8s.io/v1/priorityclasses"},
                                                 "priority classes are unknown", take_priority_class),
                                 optional_source({"/apis/node.k8s.io/v1/runtimeclasses"},
                                                 "runtime classes are unknown", take_runtime_class),
                                 optional_source({"/api/v1/limitranges"}, "default requests are left out",
                                                 [this](json::View range) { take_limit_range(range); })};
  if (needs_storage) {
    sources.push_back(optional_source({"/apis/storage.k8s.io/v1/storageclasses"}, "",
                                      [this](json::View object) { take_storage_class(object); }));
  }
  return sources;
}

Result<kube::Pod> Admission::admit(const NewPod& pod) const {
  kube::Pod admitted = pod.object;
  if (const Result<> applied = apply_priority(pod.priority_class, admitted.spec.edit()); !applied)
    return applied.error();
  if (const Result<> applied = apply_runtime(pod.runtime_class, admitted.spec.edit()); !applied)
    return applied.error();
  apply_default_requests(admitted);
  return admitted;
}

kube::Claim Admission::admit(const NewClaim& claim) const {
  kube::Claim admitted = claim.object;
  if (!claim.names_class) admitted.wants.storage_class = default_storage_class_.second;
  return admitted;
}

void Admission::take_limit_range(json::View range) {
  for (const json::View limit : range["spec"]["limits"].items()) {
    if (limit["type"].text() != "Container") continue;
    default_requests_[range["metadata"]["namespace"].string()].raise_to(
        kube::decode_requests(limit["defaultRequest"]));
  }
}

void Admission::take_storage_class(json::View storage_class) {
  const json::View metadata = storage_class["metadata"];
  if (metadata["annotations"]["storageclass.kubernetes.io/is-default-class"].text() != "true" &&
      metadata["annotations"]["storageclass.beta.kubernetes.io/is-default-class"].text() != "true") {
    return;
  }
  if (metadata["creationTimestamp"].text() > default_storage_class_.first) {
    default_storage_class_ = {metadata["creationTimestamp"].string(), metadata["name"].string()};
  }
}

Result<> Admission::apply_priority(const std::string& name, kube::PodSpec& pod) const {
  const PriorityClass* chosen = nullptr;
  for (const auto& [known, priority] : priority_classes_) {
    const bool applies = name.empty() ? priority.is_default : known == name;
    if (applies && (chosen == nullptr || priority.value < chosen->value)) chosen = &priority;
  }
  if (chosen == nullptr) return name.empty() ? Result<>() : fail("no PriorityClass \"{}\" was found", name);
  pod.priority = chosen->value;
  pod.may_preempt = chosen->may_preempt;
  return {};
}

Result<> Admission::apply_runtime(const std::string& name, kube::PodSpec& pod) const {
  if (name.empty()) return {};
  const auto found = runtime_classes_.find(name);
  if (found == runtime_classes_.end()) return fail("no RuntimeClass \"{}\" was found", name);
  const auto& [overhead, nodes, tolerations] = found->second;
  pod.overhead = overhead;
  pod.node_selector.requirements.insert(pod.node_selector.requirements.end(), nodes.requirements.begin(),
                                        nodes.requirements.end());
  pod.tolerations.insert(pod.tolerations.end(), tolerations.begin(), tolerations.end());
  return {};
}

void Admission::apply_default_requests(kube::Pod& pod) const {
  const auto found = default_requests_.find(pod.meta.ns);
  if (found == default_requests_.end()) return;
  std::vector<kube::Resources::Named> defaults = found->second.others();
  defaults.insert(defaults.end(),
                  {{"cpu", found->second.cpu().count()}, {"memory", found->second.memory().count()}});
  for (kube::Container& container : pod.spec.edit().containers) {
    for (const auto& [name, amount] : defaults) {
      if (container.requests.get(name) == 0) container.requests.set(name, amount);
    }
  }
}

}  // namespace gpushare::cli

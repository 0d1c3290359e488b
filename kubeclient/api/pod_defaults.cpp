#include "kubeclient/api/pod_defaults.h"

#include <algorithm>

#include "kubeclient/api/decode_parts.h"

namespace gpushare::kube {
namespace {

void default_container(json::View container, bool host_network, Container& decoded, PodSpec& pod) {
  const json::View resources = container["resources"];
  for (const auto [name, limit] : resources["limits"].members()) {
    if (!resources["requests"][name]) decoded.requests.set(name, decode_amount(name, limit, kMaxAmount));
  }
  if (!host_network || decoded.role == Container::Role::kInit) return;
  for (const json::View port : container["ports"].items()) {
    if (decode_int(port["hostPort"]) == 0) pod.host_ports.push_back(decode_host_port(port, "containerPort"));
  }
}

// The limit of a whole pod becomes its request only where no container asks for that resource.
void default_pod_requests(json::View resources, PodSpec& pod) {
  for (const json::Member limit : resources["limits"].members()) {
    const auto asks = [&](const Container& container) { return container.requests.get(limit.name) > 0; };
    if (resources["requests"][limit.name] || std::ranges::any_of(pod.containers, asks)) continue;
    pod.pod_requests.push_back({std::string(limit.name), decode_amount(limit.name, limit.value, kMaxAmount)});
  }
}

void merge_label_keys(json::View term, const StringMap& labels, PodAffinityTerm& decoded) {
  for (const auto& [field, op] : {std::pair("matchLabelKeys", Requirement::Operator::kIn),
                                  std::pair("mismatchLabelKeys", Requirement::Operator::kNotIn)}) {
    for (const json::View key : term[field].items()) {
      const std::optional<std::string_view> value = labels.find(key.text());
      if (value && decoded.pods)
        decoded.pods->requirements.push_back({key.string(), op, {std::string(*value)}});
    }
  }
}

void default_affinity(json::View affinity, const StringMap& labels, PodAffinity& decoded) {
  auto required = decoded.required.begin();
  for (const json::View term : affinity["requiredDuringSchedulingIgnoredDuringExecution"].items()) {
    merge_label_keys(term, labels, *required++);
  }
  auto preferred = decoded.preferred.begin();
  for (const json::View item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    merge_label_keys(item["podAffinityTerm"], labels, (preferred++)->term);
  }
}

}  // namespace

void apply_defaults(json::View spec, const StringMap& labels, PodSpec& pod) {
  if (pod.scheduler_name.empty()) pod.scheduler_name = "default-scheduler";
  auto decoded = pod.containers.begin();
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const json::View container : spec[list].items()) {
      default_container(container, spec["hostNetwork"].boolean().value_or(false), *decoded++, pod);
    }
  }
  default_pod_requests(spec["resources"], pod);
  default_affinity(spec["affinity"]["podAffinity"], labels, pod.affinity);
  default_affinity(spec["affinity"]["podAntiAffinity"], labels, pod.anti_affinity);
  for (const char* key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    pod.tolerations.push_back(
        {.key = key, .op = Toleration::Operator::kExists, .effect = TaintEffect::kNoExecute});
  }
}

}  // namespace gpushare::kube

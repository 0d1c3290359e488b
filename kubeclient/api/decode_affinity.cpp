#include "kubeclient/api/decode_affinity.h"

#include "kubeclient/api/decode_parts.h"

namespace gpushare::kube {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

// A term's matchLabelKeys are not read: the API server merges them into its selector.
PodAffinityTerm decode_pod_affinity_term(json::View term, const ObjectMeta& pod) {
  PodAffinityTerm decoded{.pods = decode_label_selector(term["labelSelector"]),
                          .namespaces = decode_strings(term["namespaces"]),
                          .namespace_selector = decode_label_selector(term["namespaceSelector"]),
                          .topology_key = term["topologyKey"].string()};
  if (decoded.namespaces.empty() && !decoded.namespace_selector) decoded.namespaces = {pod.ns};
  return decoded;
}

}  // namespace

NodeAffinity decode_node_affinity(json::View affinity) {
  NodeAffinity decoded{.required = decode_node_selector(affinity[kRequired])};
  for (const json::View item : affinity[kPreferred].items()) {
    decoded.preferred.push_back({decode_int(item["weight"]), decode_node_selector_term(item["preference"])});
  }
  return decoded;
}

PodAffinity decode_pod_affinity(json::View affinity, const ObjectMeta& pod) {
  PodAffinity decoded;
  for (const json::View term : affinity[kRequired].items()) {
    decoded.required.push_back(decode_pod_affinity_term(term, pod));
  }
  for (const json::View item : affinity[kPreferred].items()) {
    decoded.preferred.push_back(
        {decode_int(item["weight"]), decode_pod_affinity_term(item["podAffinityTerm"], pod)});
  }
  return decoded;
}

SpreadConstraint decode_spread_constraint(json::View constraint, const ObjectMeta& pod) {
  SpreadConstraint decoded{.topology_key = constraint["topologyKey"].string(),
                           .max_skew = decode_int(constraint["maxSkew"], 1),
                           .min_domains = decode_int(constraint["minDomains"], 1),
                           .hard = constraint["whenUnsatisfiable"].text() != "ScheduleAnyway",
                           .pods = decode_label_selector(constraint["labelSelector"]),
                           .honor_node_affinity = constraint["nodeAffinityPolicy"].text() != "Ignore",
                           .honor_taints = constraint["nodeTaintsPolicy"].text() == "Honor"};
  for (const json::View key : constraint["matchLabelKeys"].items()) {
    const std::optional<std::string_view> value = pod.labels.find(key.text());
    if (value && decoded.pods) {
      decoded.pods->requirements.push_back({.key = key.string(), .values = {std::string(*value)}});
    }
  }
  return decoded;
}

}  // namespace gpushare::kube

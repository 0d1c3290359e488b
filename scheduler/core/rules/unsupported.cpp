#include <algorithm>

#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kUnsupported{"unsupported", "{0} is not supported by this scheduler"};

}  // namespace

Ruling unsupported_rule(const PodInfo& pod, const ClusterView& /*view*/) {
  const kube::PodSpec& spec = pod.spec();
  if (spec.has_resource_claims)
    return Objection{&kUnsupported, "spec.resourceClaims (dynamic resource allocation)"};
  if (!spec.affinity.required.empty()) return Objection{&kUnsupported, "required podAffinity"};
  if (!spec.anti_affinity.required.empty()) return Objection{&kUnsupported, "required podAntiAffinity"};
  if (std::ranges::any_of(spec.spread, &kube::SpreadConstraint::hard)) {
    return Objection{&kUnsupported, "topologySpreadConstraints with DoNotSchedule"};
  }
  if (!spec.volumes.empty())
    return Objection{&kUnsupported, "a volume of type " + spec.volumes.front().source};
  return NoBearing{};
}

}  // namespace gpushare::scheduler

#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kInvalidRequest{"invalid_request", "{0}"};

}  // namespace

Ruling gpu_request_rule(const PodInfo& pod, const ClusterView& /*view*/) {
  const Result<> valid = validate_gpu_request(*pod.object, pod.demand.resources);
  if (!valid) return Objection{&kInvalidRequest, valid.error().message};
  return NoBearing{};
}

}  // namespace gpushare::scheduler

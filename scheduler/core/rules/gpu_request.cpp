#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kInvalidRequest{"invalid_request", "{0}"};

}  // namespace

std::optional<Objection> gpu_request_veto(const PodInfo& pod, const ClusterView& /*view*/) {
  const Result<> valid = validate_gpu_request(*pod.object, pod.demand.resources);
  if (!valid) return Objection{&kInvalidRequest, valid.error().message};
  return std::nullopt;
}

}  // namespace gpushare::scheduler

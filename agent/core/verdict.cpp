#include "agent/core/verdict.h"

#include <algorithm>

#include "agent/core/guard.h"
#include "agent/core/matching.h"
#include "allocator/demand.h"
#include "allocator/names.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

Unsure cannot_tell_apart(const std::vector<const kube::Pod*>& callers) {
  std::vector<std::string> names;
  names.reserve(callers.size());
  for (const kube::Pod* pod : callers) names.push_back(pod->meta.full_name());
  return {fmt::format("cannot tell which of these pods the kubelet means: {}", join(names, ", "))};
}

// A pod that the kubelet has just rejected seems to hold its share until the rejection is reported.
bool room_may_open(const Scene& scene, const kube::Pod& pod) {
  return std::ranges::any_of(scene.pods, [&](const kube::Pod& other) {
    return scene.came_before(other, pod) && !other.status.started && !other.finished() &&
           demand_of(other).gpu;
  });
}

Verdict judge_pod(const Scene& scene, const kube::Pod& pod, const Policy& policy, WallTime now) {
  const auto about_pod = [&](const Error& error) {
    return error.within("pod " + pod.meta.full_name()).message;
  };
  const auto no_room = [&](const Error& error) -> Verdict {
    if (room_may_open(scene, pod)) return Unsure{about_pod(error)};
    return Refuse{about_pod(error)};
  };

  const Demand demand = demand_of(pod);
  if (const Result<> valid = validate_gpu_request(pod, demand.resources); !valid) {
    return Refuse{about_pod(valid.error())};
  }
  GPUSHARE_CHECK(demand.gpu);
  if (has_own_record(pod)) {
    Result<Card> card = guard(scene, pod, *demand.gpu);
    return card ? Admit{pod, *std::move(card)} : no_room(card.error());
  }
  Result<Adoption> adoption = adopt(scene, pod, *demand.gpu, policy, now);
  return adoption ? Adopt{pod, *std::move(adoption)} : no_room(adoption.error());
}

}  // namespace

Verdict judge(const Scene& scene, std::int64_t units, const Policy& policy, WallTime now) {
  if (units < 1) return Refuse{"the kubelet asked for no device"};
  const std::vector<const kube::Pod*> callers = possible_callers(scene.roster, scene.pods, units);
  if (callers.empty()) {
    return Refuse{fmt::format("the API server shows no pod on this node that waits for {} of {}", units,
                              names::kGpuMemory)};
  }
  if (callers.size() > 1) return cannot_tell_apart(callers);
  return judge_pod(scene, *callers.front(), policy, now);
}

}  // namespace gpushare::agent

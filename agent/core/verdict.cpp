#include "agent/core/verdict.h"

#include <algorithm>

#include "agent/core/guard.h"
#include "agent/core/matching.h"
#include "agent/core/tenants.h"
#include "allocator/demand.h"
#include "allocator/holds.h"
#include "allocator/names.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

Unsure cannot_tell_apart(const std::vector<Caller>& callers) {
  std::vector<std::string> names;
  names.reserve(callers.size());
  for (const Caller& caller : callers) names.push_back(caller.pod->meta.full_name());
  return {fmt::format("cannot tell which of these pods the kubelet means: {}", join(names, ", "))};
}

// A pod that the kubelet has just rejected seems to hold its cards until the rejection is reported. One that
// is deleted while still pending may never have had them, and is soon gone.
bool may_hold_nothing(const kube::Pod& pod) {
  return pod.status->phase == kube::PodStatus::Phase::kPending && (!pod.started || pod.meta.terminating);
}

bool room_may_open(const Scene& scene, const kube::Pod& pod) {
  return std::ranges::any_of(scene.pods, [&](const kube::Pod& other) {
    return scene.came_before(other, pod) && may_hold_nothing(other) && demand_of(other).gpu;
  });
}

Result<> validate_call(const Caller& caller, const Choice& choice) {
  const kube::Pod& pod = *caller.pod;
  const Demand demand = demand_of(pod);
  if (is_hold(pod)) {
    if (choice.resource == names::kWholeGpu && choice.units == 1) return {};
    return fail("a hold asks for {}: 1 and no other GPU resource", names::kWholeGpu);
  }
  if (Result<> valid = validate_gpu_request(pod, demand.resources); !valid) return valid;
  // NVIDIA's plugin lets this pass for whole cards. Here the other cards may be shared.
  if (std::ranges::count(caller.container->variables, names::kVisibleDevices) == 0) return {};
  return fail("container \"{}\" sets {}, which would show it other pods' cards: drop that variable",
              caller.container->name, names::kVisibleDevices);
}

MiB share_on_each_card(const kube::Container& container, std::int64_t cards) {
  const MiB total = from_units(container.requests.get(names::kGpuMemory)) + fine_memory(container.requests);
  return MiB(divide_rounding_up(total.count(), cards));
}

// To a pod that may have `cards`.
Result<Admit> admit(const Caller& caller, const std::vector<Card>& cards, const Choice& choice) {
  if (choice.resource != names::kWholeGpu) {
    return Admit{*caller.pod, *caller.container, cards,
                 share_on_each_card(*caller.container, std::ssize(cards))};
  }
  Result<std::vector<Card>> own = cards_for_container(cards, choice);
  if (!own) return own.error();
  return Admit{*caller.pod, *caller.container, *std::move(own)};
}

Result<Verdict> admit_recorded(const Scene& scene, const Caller& caller, const Choice& choice) {
  const std::optional<GpuRequest> request = demand_of(*caller.pod).gpu;
  const Result<std::vector<Card>> cards =
      request ? guard(scene, *caller.pod, *request) : guard_hold(scene, *caller.pod);
  if (!cards) return cards.error();
  Result<Admit> admitted = admit(caller, *cards, choice);
  if (!admitted) return admitted.error();
  return *std::move(admitted);
}

Result<Verdict> admit_adopted(const Scene& scene, const Caller& caller, const Choice& choice,
                              const Policy& policy, WallTime now) {
  Result<Adoption> adoption = adopt(scene, *caller.pod, choice, policy, now);
  if (!adoption) return adoption.error();
  Result<Admit> admitted = admit(caller, adoption->cards, choice);
  if (!admitted) return admitted.error();
  return Adopt{*std::move(admitted), *std::move(adoption)};
}

Verdict judge_caller(const Scene& scene, const Caller& caller, const Choice& choice, const Policy& policy,
                     WallTime now) {
  const kube::Pod& pod = *caller.pod;
  const auto about_pod = [&](const Error& error) {
    return error.within("pod " + pod.meta.full_name()).message;
  };
  if (const Result<> valid = validate_call(caller, choice); !valid) return Refuse{about_pod(valid.error())};

  Result<Verdict> verdict = is_hold(pod) || has_own_record(pod)
                                ? admit_recorded(scene, caller, choice)
                                : admit_adopted(scene, caller, choice, policy, now);
  if (verdict) return *std::move(verdict);
  if (room_may_open(scene, pod)) return Unsure{about_pod(verdict.error())};
  return Refuse{about_pod(verdict.error())};
}

}  // namespace

Verdict judge(const Scene& scene, const Choice& choice, const Policy& policy, WallTime now) {
  if (choice.units < 1) return Refuse{"the kubelet asked for no device"};
  const std::vector<Caller> callers = possible_callers(scene, choice);
  if (callers.empty()) {
    return Refuse{fmt::format("the API server shows no pod on this node that waits for {} of {}",
                              choice.units, choice.resource)};
  }
  if (callers.size() > 1) return cannot_tell_apart(callers);
  return judge_caller(scene, callers.front(), choice, policy, now);
}

}  // namespace gpushare::agent

#include "agent/core/matching.h"

#include <algorithm>

#include "allocator/demand.h"
#include "allocator/names.h"

namespace gpushare::agent {
namespace {

std::int64_t units_of(const kube::Container& container) { return container.requests.get(names::kGpuMemory); }

bool shows_devices(const ListedPod& listed, const kube::Container& container) {
  const auto found = std::ranges::find(listed.containers, container.name, &ListedContainer::name);
  return found != listed.containers.end() && !found->device_ids.empty();
}

// An ordinary init container is never listed, but containers are served in order, so a later one tells.
std::vector<const kube::Container*> unserved(const ListedPod& listed, const kube::Pod& pod) {
  std::vector<const kube::Container*> containers;
  for (const kube::Container& container : pod.spec.containers) {
    if (shows_devices(listed, container)) {
      containers.clear();
    } else if (units_of(container) > 0) {
      containers.push_back(&container);
    }
  }
  return containers;
}

// A pod that was admitted while no plugin had ever registered holds no devices. The kubelet asks for them
// when one of its containers next starts.
bool may_ask_late(const kube::Pod& pod, const kube::Container& container) {
  return !pod.meta.terminating && container.role != kube::Container::Role::kInit &&
         std::ranges::find(pod.status.running, container.name) == pod.status.running.end();
}

bool is_accounted_for(const ListedPod& listed, const std::vector<kube::Pod>& remembered) {
  const auto pod = std::ranges::find_if(remembered, [&](const kube::Pod& each) { return listed.is(each); });
  if (pod == remembered.end() || !unserved(listed, *pod).empty()) return false;
  // The record of a pod that was just adopted may still be on its way.
  return pod->status.started || has_own_record(*pod) || !demand_of(*pod).gpu;
}

}  // namespace

std::vector<const kube::Pod*> possible_callers(const Roster& roster, const std::vector<kube::Pod>& pods,
                                               std::int64_t units) {
  std::vector<const kube::Pod*> callers;
  for (const kube::Pod& pod : pods) {
    const ListedPod* listed = find_listed(roster, pod);
    if (listed == nullptr || pod.finished()) continue;
    const auto may_ask = [&](const kube::Container* container) {
      return units_of(*container) == units && (!pod.status.started || may_ask_late(pod, *container));
    };
    if (std::ranges::any_of(unserved(*listed, pod), may_ask)) callers.push_back(&pod);
  }
  return callers;
}

const ListedPod* sole_suspect(const Roster& roster, const std::vector<kube::Pod>& remembered) {
  const ListedPod* suspect = nullptr;
  for (const ListedPod& listed : roster) {
    if (is_accounted_for(listed, remembered)) continue;
    if (suspect != nullptr) return nullptr;
    suspect = &listed;
  }
  return suspect;
}

}  // namespace gpushare::agent

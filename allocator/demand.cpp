#include "allocator/demand.h"

namespace gpushare {
namespace {

// While a resize is under way, either size may be the one in force.
kube::Resources held_by(const kube::Container& container, const kube::Pod& pod) {
  if (!container.granted) return container.requests;
  kube::Resources held = *container.granted;
  if (!pod.status->resize_infeasible) held.raise_to(container.requests);
  return held;
}

// The sum, of only the resources in `requests`: a pod may have thousands of containers, each with its own.
kube::Resources on_top_of(const kube::Resources& running, const kube::Resources& requests) {
  kube::Resources sum = requests;
  const auto add = [&](std::string_view name) {
    sum.set(name, saturating_add(sum.get(name), running.get(name)));
  };
  add("cpu");
  add("memory");
  for (const kube::Resources::Named& other : requests.others()) add(other.name);
  return sum;
}

kube::Resources peak_requests(const kube::Pod& pod) {
  kube::Resources running;
  kube::Resources peak;
  for (const kube::Container& container : pod.spec->containers) {
    if (container.role == kube::Container::Role::kInit) {
      // It runs alone, but for the sidecars that started before it.
      peak.raise_to(on_top_of(running, container.requests));
    } else {
      running += held_by(container, pod);
    }
  }
  peak.raise_to(running);
  return peak;
}

bool can_be_set_for_whole_pod(std::string_view resource) {
  return resource == "cpu" || resource == "memory" || resource.starts_with("hugepages-");
}

}  // namespace

Demand demand_of(const kube::Pod& pod) {
  Demand demand{.resources = peak_requests(pod)};
  for (const auto& [name, amount] : pod.spec->pod_requests) {
    if (can_be_set_for_whole_pod(name)) demand.resources.set(name, amount);
  }
  demand.resources += pod.spec->overhead;
  demand.gpu = read_gpu_request(pod, demand.resources);
  return demand;
}

}  // namespace gpushare

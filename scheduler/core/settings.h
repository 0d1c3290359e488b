#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "allocator/policies/policy.h"

namespace gpushare::scheduler {

struct Settings {
  std::vector<std::string> names = {"gpushare-scheduler"};
  std::shared_ptr<const Policy> policy;
  // No more is decided until one is answered, so that an urgent pod never queues behind a backlog.
  int most_writes_in_flight = 64;
  bool preemption = true;
  std::vector<std::string> protected_namespaces;
  // How long a pod may hold its place while it waits for its volumes.
  Duration volume_timeout = std::chrono::minutes(10);
  // Something keeps a hold pod on each shared card where the agent serves whole cards, and binds wait for it.
  bool holds = false;
  Duration hold_timeout = std::chrono::seconds(30);

  bool would_try(const kube::Pod& pod) const {
    return serves(pod) && !pod.bound() && !pod.over() && !pod.spec->gated;
  }
  bool protects(const std::string& ns) const {
    return std::ranges::find(protected_namespaces, ns) != protected_namespaces.end();
  }
  bool serves(const kube::Pod& pod) const {
    return std::ranges::find(names, pod.spec->scheduler_name) != names.end();
  }
};

}  // namespace gpushare::scheduler

#pragma once

#include <string>
#include <utility>

#include "allocator/allocation.h"
#include "allocator/demand.h"
#include "kubeclient/api/kinds.h"

namespace gpushare::scheduler {

// A pod with what it needs and, once it is bound or reserved, where it is.
struct PodInfo {
  explicit PodInfo(kube::Ref<kube::Pod> pod) : object(std::move(pod)), demand(demand_of(*object)) {}

  const kube::ObjectMeta& meta() const { return object->meta; }
  const kube::PodSpec& spec() const { return object->spec; }
  const std::string& uid() const { return object->meta.uid; }

  kube::Ref<kube::Pod> object;
  Demand demand;
  std::string node;
  Allocation cards;
};

}  // namespace gpushare::scheduler

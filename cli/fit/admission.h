#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/cluster/reader.h"
#include "kubeclient/api/pod.h"
#include "kubeclient/api/storage.h"

namespace gpushare::cli {

// Objects of a manifest, with the names that only admission can resolve.
struct NewPod {
  kube::Pod object;
  std::string priority_class;
  std::string runtime_class;
};

struct NewClaim {
  kube::Claim object;
  bool names_class = false;
};

// What the API server's admission plugins add to new objects from others in the cluster: priority classes,
// runtime classes, limit ranges and the default storage class. It must outlive its sources.
class Admission {
 public:
  struct PriorityClass {
    int value = 0;
    bool may_preempt = true;
    bool is_default = false;
  };

  std::vector<Source> sources(bool needs_storage);
  // Of two with one name the first stands, so a manifest's outranks the cluster's.
  void add_priority_class(const std::string& name, PriorityClass priority) {
    priority_classes_.emplace(name, priority);
  }

  Result<kube::Pod> admit(const NewPod& pod) const;
  kube::Claim admit(const NewClaim& claim) const;

 private:
  struct RuntimeClass {
    kube::Resources overhead;
    kube::LabelSelector nodes;
    std::vector<kube::Toleration> tolerations;
  };

  void take_limit_range(json::View range);
  void take_storage_class(json::View storage_class);
  Result<> apply_priority(const std::string& name, kube::PodSpec& pod) const;
  Result<> apply_runtime(const std::string& name, kube::PodSpec& pod) const;
  void apply_default_requests(kube::Pod& pod) const;

  std::map<std::string, PriorityClass> priority_classes_;
  std::map<std::string, RuntimeClass> runtime_classes_;
  std::map<std::string, kube::Resources> default_requests_;  // By namespace.
  // The newest of those marked as default, by its creation time and name.
  std::pair<std::string, std::string> default_storage_class_;
};

}  // namespace gpushare::cli

#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "cli/cluster/reader.h"
#include "scheduler/core/cluster_view.h"

namespace gpushare::cli {

inline constexpr const char* kUnfinishedPods = "status.phase!=Succeeded,status.phase!=Failed";

kube::Interest cli_interest();

// A source that only feeds `put`, and is done without, after a warning, where it may not be read.
// `consequence` says what is then missing; with none there is no warning.
Source optional_source(kube::ListWatchOptions collection, std::string consequence,
                       std::function<void(json::View)> put);

// Objects as they were read from the cluster. It must outlive its sources.
class Snapshot {
 public:
  struct Scope {
    std::string ns;
    std::string fields;
    std::string labels;
  };

  // A refusal is an error.
  Source source(kube::Kind kind, const Scope& scope);
  // The pods of every namespace, without which cards would look free that are not.
  Source all_pods(const std::string& fields = kUnfinishedPods);
  // None, where the cluster lacks the kind.
  Source resource_policies();
  // What decisions need beside pods and nodes. Storage is a must for pods that have volumes.
  std::vector<Source> catalog(bool needs_storage);

  // The view's time becomes now.
  void fill(scheduler::ClusterView& view) const;

  // By full name.
  template <typename T>
  std::vector<kube::Ref<T>> all() const {
    std::vector<kube::Ref<T>> found;
    for (const auto& [name, object] : objects_[kube::Object(kube::Ref<T>()).index()])
      found.push_back(std::get<kube::Ref<T>>(object));
    return found;
  }

 private:
  kube::Interest interest_ = cli_interest();
  std::array<std::map<std::string, kube::Object>, kube::kKindCount> objects_;
};

}  // namespace gpushare::cli

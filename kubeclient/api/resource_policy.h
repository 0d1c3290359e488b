#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kubeclient/api/meta.h"
#include "kubeclient/api/resources.h"
#include "kubeclient/api/selector.h"

namespace gpushare::kube {

// ACK's ranking of groups of nodes, called units, for some pods of a namespace.
struct ResourcePolicy {
  static constexpr std::string_view kApiVersion = "scheduling.alibabacloud.com/v1alpha1";

  struct Unit {
    std::string resource;
    LabelSelector node_selector;
    std::optional<int> most_pods;
    std::vector<Resources::Named> most_resources;

    // The other kinds are virtual nodes and pools that only Alibaba Cloud has.
    bool is_of_nodes() const { return resource.empty() || resource == "ecs"; }
    bool is_capped() const { return most_pods || !most_resources.empty(); }

    bool operator==(const Unit&) const = default;
  };

  enum class MoveOn {
    kLackResourceOrExceedMax,
    kExceedMax,
    kTimeoutOrExceedMax,
    kLackResourceAndNoTerminating
  };

  ObjectMeta meta;
  LabelSelector pods;
  std::vector<Unit> units;
  std::vector<std::string> match_label_keys;
  bool ignore_previous_pods = false;
  bool ignore_terminating_pods = true;
  bool preempt_before_next_unit = false;
  MoveOn move_on = MoveOn::kLackResourceOrExceedMax;
  Duration timeout = std::chrono::minutes(15);
  // A field or a value that we cannot honour, which ACK's own schema lets in. Empty if there is none.
  std::string unsupported;
};

}  // namespace gpushare::kube

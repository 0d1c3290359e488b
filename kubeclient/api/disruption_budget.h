#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kubeclient/api/meta.h"
#include "kubeclient/api/selector.h"

namespace gpushare::kube {

struct DisruptionBudget {
  ObjectMeta meta;
  std::optional<LabelSelector> pods;
  int disruptions_allowed = 0;
  std::vector<std::string> disrupted_pods;  // They are already taken off what is allowed.
};

}  // namespace gpushare::kube

#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/cluster/installation.h"
#include "scheduler/core/cluster_view.h"

namespace gpushare::cli {

// A workload's pod template, or a pod that has no controller, under the workload's own name.
struct Template {
  std::string kind;  // As kubectl takes it, such as "deployment".
  kube::Pod pod;
};

struct Evidence {
  const scheduler::ClusterView& view;
  const Installation& installation;
  const scheduler::Settings& settings;
  std::vector<kube::Ref<kube::Pod>> pods;  // Failed ones too.
  std::vector<Template> templates;
  WallTime now;
};

struct Finding {
  std::string problem;
  std::string remedy;
  std::string further;  // A second line of the remedy, if any.

  auto operator<=>(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

// In installation_checks.cpp.
Findings check_scheduler(const Evidence& evidence);
Findings check_agents(const Evidence& evidence);
Findings check_second_plugins(const Evidence& evidence);
Findings check_drivers(const Evidence& evidence);
Findings check_autoscaler(const Evidence& evidence);
Findings check_holds(const Evidence& evidence);
// In policy_checks.cpp.
Findings check_resource_policies(const Evidence& evidence);
// In workload_checks.cpp.
Findings check_scheduler_names(const Evidence& evidence);
Findings check_requests(const Evidence& evidence);
Findings check_several_cards(const Evidence& evidence);
Findings check_cards(const Evidence& evidence);
Findings check_failed_pods(const Evidence& evidence);

struct DoctorCheck {
  std::string_view name;
  Findings (*run)(const Evidence& evidence);
};

inline constexpr std::array<DoctorCheck, 12> kChecks = {{
    {"scheduler", check_scheduler},
    {"agent", check_agents},
    {"second-plugin", check_second_plugins},
    {"driver", check_drivers},
    {"autoscaler", check_autoscaler},
    {"holds", check_holds},
    {"resource-policy", check_resource_policies},
    {"scheduler-name", check_scheduler_names},
    {"request", check_requests},
    {"several-cards", check_several_cards},
    {"cards", check_cards},
    {"failed-pods", check_failed_pods},
}};

inline constexpr std::size_t kNamesInFinding = 5;

}  // namespace gpushare::cli

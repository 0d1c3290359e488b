#pragma once

#include <array>

#include "scheduler/core/rules/rule.h"

namespace gpushare::scheduler {

// Each is in the file of its name.
Ruling gpu_request_rule(const PodInfo& pod, const ClusterView& view);
Ruling unsupported_rule(const PodInfo& pod, const ClusterView& view);
Ruling cordon_rule(const PodInfo& pod, const ClusterView& view);
Ruling taints_rule(const PodInfo& pod, const ClusterView& view);
Ruling node_affinity_rule(const PodInfo& pod, const ClusterView& view);
Ruling host_ports_rule(const PodInfo& pod, const ClusterView& view);
Ruling resources_rule(const PodInfo& pod, const ClusterView& view);
Ruling card_memory_rule(const PodInfo& pod, const ClusterView& view);

// A node reports only the first rule that refuses it. The order is kube-scheduler's, and so are the words.
inline constexpr std::array kRules = {
    gpu_request_rule,   unsupported_rule, cordon_rule,    taints_rule,
    node_affinity_rule, host_ports_rule,  resources_rule, card_memory_rule,
};

}  // namespace gpushare::scheduler

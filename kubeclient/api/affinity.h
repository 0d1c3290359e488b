#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kubeclient/api/selector.h"

namespace gpushare::kube {

template <typename Term>
struct Weighted {
  int weight = 0;
  Term term;

  bool operator==(const Weighted&) const = default;
};

struct NodeAffinity {
  std::optional<NodeSelector> required;
  std::vector<Weighted<NodeSelectorTerm>> preferred;

  bool operator==(const NodeAffinity&) const = default;
};

struct PodAffinityTerm {
  std::optional<LabelSelector> pods;
  // A term that names no namespace in either way has its own pod's here.
  std::vector<std::string> namespaces;
  std::optional<LabelSelector> namespace_selector;
  std::string topology_key;

  auto operator<=>(const PodAffinityTerm&) const = default;
};

// Either affinity or anti-affinity.
struct PodAffinity {
  std::vector<PodAffinityTerm> required;
  std::vector<Weighted<PodAffinityTerm>> preferred;

  bool operator==(const PodAffinity&) const = default;
};

struct SpreadConstraint {
  std::string topology_key;
  int max_skew = 1;
  int min_domains = 1;
  bool hard = true;
  // Includes the pod's own values of matchLabelKeys.
  std::optional<LabelSelector> pods;
  bool honor_node_affinity = true;
  bool honor_taints = false;

  bool operator==(const SpreadConstraint&) const = default;
};

}  // namespace gpushare::kube

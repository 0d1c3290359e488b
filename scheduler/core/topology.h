#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "scheduler/core/cluster_view.h"

// Counting pods by topology domain: the set of nodes that have one value for one label.
namespace gpushare::scheduler {

// A number for each domain of one label. It refers to the nodes' labels.
class DomainCounts {
 public:
  explicit DomainCounts(std::string_view key) : key_(key) {}

  std::string_view key() const { return key_; }
  bool covers(const NodeState& node) const { return node.labels().contains(key_); }
  // A node without the label is in no domain: it reads 0, and adding to it does nothing.
  std::int64_t at(const NodeState& node) const;
  void add(const NodeState& node, std::int64_t amount);

  std::int64_t total() const { return total_; }
  const std::unordered_map<std::string_view, std::int64_t>& domains() const { return by_value_; }

 private:
  std::string_view key_;
  std::unordered_map<std::string_view, std::int64_t> by_value_;
  std::int64_t total_ = 0;
};

// The same over any number of labels, whose numbers for a node add up.
class TopologyCounts {
 public:
  bool empty() const { return by_key_.empty(); }
  std::int64_t at(const NodeState& node) const;
  void add(std::string_view key, const NodeState& node, std::int64_t amount);

 private:
  std::vector<DomainCounts> by_key_;
};

bool term_matches(const kube::PodAffinityTerm& term, const kube::ObjectMeta& pod, const ClusterView& view);

// For a required term of the pod that is being placed. In those alone, kube-scheduler takes a namespace
// selector that needs no label, such as a lone NotIn, to select every namespace.
bool own_term_matches(const kube::PodAffinityTerm& term, const kube::ObjectMeta& pod,
                      const ClusterView& view);

// Whether a node takes part in one of the pod's spread constraints: it has the labels of all constraints
// that are as hard, and passes this one's policies.
bool spreads_over(const PodInfo& pod, const kube::SpreadConstraint& constraint, const NodeState& node);
bool has_spread_labels(const PodInfo& pod, bool hard, const NodeState& node);
bool counts_towards(const PodInfo& pod, const kube::SpreadConstraint& constraint, const PodInfo& other);
// Every domain that takes part is there, also with no pod.
DomainCounts count_spread(const PodInfo& pod, const kube::SpreadConstraint& constraint,
                          const ClusterView& view);

}  // namespace gpushare::scheduler

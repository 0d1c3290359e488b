#include "scheduler/controllers/stand_ins/outlook.h"

#include <algorithm>

#include "scheduler/controllers/stand_ins/cohorts.h"
#include "scheduler/core/filter.h"

namespace gpushare::scheduler {
namespace {

using Keys = std::vector<std::string_view>;
using FreshNodes = std::vector<const NodeState*>;

// More than this is a slip of the pen, for which no pool should be woken.
constexpr MiB kLargestCardSold = kGiB * 288;
constexpr int kMostCardsInANode = 16;

constexpr std::string_view kInstanceType = "node.kubernetes.io/instance-type";
constexpr std::string_view kPoolName = "kubernetes.azure.com/agentpool";

// Why a new node of a pool would not take a pod.
enum class Flaw {
  kHardware,  // Its cards, CPU or memory.
  kSetup,     // A taint, or no agent.
  kCompany,   // Where the pod's peers are, or its volumes.
};

Flaw flaw_of(const NodeState& fresh, const PodInfo& pod, Filter& but_for_resources) {
  if (pod.spec().repelled_by(fresh.object()) != nullptr) return Flaw::kSetup;
  if (!but_for_resources.admits(fresh)) return Flaw::kCompany;
  return pod.share() != nullptr && fresh.cards().cards().empty() ? Flaw::kSetup : Flaw::kHardware;
}

// The labels that may tell the nodes with this flaw from others, the most telling first.
Keys telltale_labels(Flaw flaw, const kube::PodSpec& pod) {
  if (flaw == Flaw::kHardware) return {kInstanceType, kPoolName};
  if (flaw == Flaw::kSetup) return {kPoolName, kInstanceType};
  Keys keys;
  for (const kube::SpreadConstraint& constraint : pod.spread) keys.push_back(constraint.topology_key);
  for (const kube::PodAffinity* affinity : {&pod.affinity, &pod.anti_affinity}) {
    for (const kube::PodAffinityTerm& term : affinity->required) keys.push_back(term.topology_key);
  }
  std::erase(keys, kube::kHostnameLabel);
  keys.insert(keys.end(), {"topology.kubernetes.io/zone", kPoolName});
  return keys;
}

std::optional<Destination::Label> label_setting_apart(const NodeState& useless, const FreshNodes& useful,
                                                      const Keys& keys) {
  for (const std::string_view key : keys) {
    const std::string_view value = useless.labels().get(key);
    const auto has_it = [&](const NodeState* node) { return node->labels().get(key) == value; };
    if (!value.empty() && std::ranges::none_of(useful, has_it)) return Destination::Label(key, value);
  }
  return std::nullopt;
}

const NodeState* smallest_of(const FreshNodes& nodes) {
  const auto smallest = std::ranges::min_element(nodes, {}, [](const NodeState* node) {
    return std::pair(node->cards().largest_possible(), node->room().allocatable.cpu());
  });
  return smallest != nodes.end() ? *smallest : nullptr;
}

}  // namespace

std::optional<Outlook> outlook_of(const PodInfo& pod, Destination destination, const Pools& pools,
                                  const ClusterView& view) {
  Filter filter(pod, view);
  if (filter.objection() || destination.terms.empty()) return std::nullopt;
  FreshNodes useful;
  FreshNodes useless;
  for (const auto& [key, pool] : pools.all()) {
    if (destination.reaches(pool.fresh.object()))
      (filter.admits(pool.fresh) ? useful : useless).push_back(&pool.fresh);
  }
  const GpuRequest& request = pod.demand.gpu.value();
  if (useful.empty() && (request.per_card > kLargestCardSold || request.cards > kMostCardsInANode))
    return std::nullopt;

  const PodInfo modest = wanting_nothing(pod);
  Filter but_for_resources(modest, view);
  for (const NodeState* fresh : useless) {
    const Flaw flaw = flaw_of(*fresh, pod, but_for_resources);
    const auto label = label_setting_apart(*fresh, useful, telltale_labels(flaw, pod.spec()));
    // The autoscaler would add one useless node after another.
    if (useful.empty() && (!label || flaw == Flaw::kCompany)) return std::nullopt;
    if (label) destination.avoided_labels.insert(*label);
  }
  return Outlook{std::move(destination), smallest_of(useful)};
}

}  // namespace gpushare::scheduler

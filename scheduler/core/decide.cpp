#include "scheduler/core/decide.h"

#include "scheduler/core/filter.h"

namespace gpushare::scheduler {
namespace {

// Lower is better.
struct Rank {
  bool wastes_gpu_node = false;
  Cost cost{};

  auto operator<=>(const Rank&) const = default;
};

}  // namespace

WakeOn NoFit::wake_on() const {
  if (objection) return objection->reason->wake_on;
  WakeOn wake_on{.on_node = kNodeAdded | kNodeRemoved};
  for (const Refusal& refusal : refusals) wake_on |= refusal.reason->wake_on;
  return wake_on;
}

Decision decide(const ClusterView& view, const PodInfo& pod, const Settings& settings) {
  const Filter filter(pod, view);
  NoFit no_fit{.node_count = view.nodes().size(), .objection = filter.objection()};
  if (no_fit.objection) return no_fit;

  const NodeState* best = nullptr;
  Rank best_rank;
  for (const NodeState* node : view.nodes()) {
    if (!filter.admits(*node, no_fit.refusals)) continue;
    no_fit.refusals.clear();
    const Rank rank{!pod.demand.gpu && node->has_gpus(),
                    settings.policy->node_cost(node->room(), pod.demand)};
    if (best == nullptr || rank < best_rank) {
      best = node;
      best_rank = rank;
    }
  }
  if (best == nullptr) return no_fit;

  const std::optional<GpuRequest>& gpu = pod.demand.gpu;
  return Placement{
      best, gpu && !gpu->exclusive ? settings.policy->choose_cards(best->cards(), *gpu) : Allocation{}};
}

}  // namespace gpushare::scheduler

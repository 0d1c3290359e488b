#include "scheduler/web/snapshot.h"

#include <algorithm>
#include <tuple>

#include "allocator/names.h"
#include "allocator/stranding.h"
#include "scheduler/core/core.h"

namespace gpushare::scheduler::web {
namespace {

bool means_not_ready(const kube::Taint& taint) {
  return taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable";
}

std::string_view why_closed(const NodeState& node) {
  if (node.object().unschedulable) return "cordoned";
  if (std::ranges::any_of(node.object().taints, means_not_ready)) return "not ready";
  return node.shunned() ? "rejecting pods" : "";
}

bool has_shares_to_show(const NodeState& node) {
  return !node.cards().cards().empty() || node.cards().total_shared() > MiB(0) ||
         !node.inventory_error().empty();
}

Snapshot::Node copy_node(const NodeState& node, const Stranding& stranding) {
  Snapshot::Node copy{node.name(),
                      why_closed(node),
                      node.inventory_error(),
                      node.cards(),
                      stranding.on(node.room()),
                      std::string(node.object().meta.annotations.get(names::kUsage))};
  copy.holders.reserve(node.pods().size());
  for (const PodInfo* pod : node.pods()) {
    if (pod->demand.gpu) copy.holders.push_back({pod->object, *pod->demand.gpu, pod->cards});
  }
  return copy;
}

}  // namespace

// The ledger's sums follow from its inventory and the holders.
bool Snapshot::Node::operator==(const Node& other) const {
  const auto parts = [](const Node& node) {
    return std::tie(node.name, node.closed, node.inventory_error, node.ledger.inventory(), node.stranded,
                    node.usage, node.holders);
  };
  return parts(*this) == parts(other);
}

Snapshot Snapshot::of(const Core& core, std::string trouble) {
  Snapshot snapshot{.minute = std::chrono::floor<std::chrono::minutes>(wall_now()),
                    .trouble = std::move(trouble)};
  const Stranding stranding(core.view().mix().requests());
  for (const NodeState* node : core.view().nodes()) {
    if (has_shares_to_show(*node)) snapshot.nodes.push_back(copy_node(*node, stranding));
  }
  for (const std::string& uid : core.queue().uids()) {
    const PodInfo& pod = *core.queue().find(uid);
    snapshot.waiting.push_back({pod.object, pod.demand.gpu});
  }
  return snapshot;
}

}  // namespace gpushare::scheduler::web

#include "scheduler/core/rules/card_memory.h"

#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kNoCards{"no_shared_gpu", "Insufficient aliyun.com/gpu-mem", {kNodeCapacity}};
constexpr Reason kBadInventory{"bad_inventory", "node(s) had an unreadable GPU inventory", {kNodeCapacity}};
constexpr Reason kCardsShared{"cards_shared", "node(s) had shares on their cards", {kPodRemoved}};

// Free memory is never summed across cards: two gaps of 4 are of no use to a share of 6.
void judge_share(MiB wanted, const NodeState& node, Refusals& refusals) {
  const Ledger& cards = node.cards();
  if (cards.largest_room() >= wanted) return;
  if (cards.cards().empty()) {
    refusals.push_back({node.inventory_error().empty() ? &kNoCards : &kBadInventory});
    return;
  }
  refusals.push_back({.reason = &kNoCardHasRoom,
                      .wanted = wanted.count(),
                      .available = cards.largest_room().count(),
                      .eviction_may_help = cards.largest_possible() >= wanted});
}

// The kubelet picks whole cards itself, and could pick one that is shared.
void judge_whole_cards(const NodeState& node, Refusals& refusals) {
  if (node.cards().total_shared() > MiB(0))
    refusals.push_back({.reason = &kCardsShared, .eviction_may_help = true});
}

}  // namespace

std::unique_ptr<Check> card_memory_rule(const PodInfo& pod, const ClusterView& /*view*/) {
  const std::optional<GpuRequest>& gpu = pod.demand.gpu;
  if (!gpu) return nullptr;
  if (gpu->exclusive) return check_each_node(&judge_whole_cards);
  return check_each_node([wanted = gpu->per_card](const NodeState& node, Refusals& refusals) {
    judge_share(wanted, node, refusals);
  });
}

}  // namespace gpushare::scheduler

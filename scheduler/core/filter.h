#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "scheduler/core/card_finder.h"
#include "scheduler/core/rules/rule.h"

namespace gpushare::scheduler {

// All the rules, for one pod. Each is prepared when a node first gets as far as it.
// It lasts until the pod or the view changes.
class Filter {
 public:
  Filter(const PodInfo& pod, const ClusterView& view);

  // Where there is one, no node may be asked.
  const std::optional<Objection>& objection() const { return objection_; }

  // If not, adds why to `refusals`. The pod must fit both with the node's nominees and without them.
  bool admits(const NodeState& node, Refusals& refusals);
  bool admits(const NodeState& node);

  // From now on a node reports every rule that refuses it, not just the first.
  void ask_every_rule() { every_rule_ = true; }

  // The cards that the pod may have on a node that admits it, leaving what is kept for the node's nominees.
  // None where it wants no GPU, or another plugin picks.
  CardSet usable_cards(const NodeState& node);
  bool picks_cards_on(const NodeState& node) const { return cards_ && cards_->picks_on(node); }
  // Null for a pod that wants no GPU.
  const CardWishes* wishes() const { return cards_ ? &cards_->wishes() : nullptr; }

  // For a trial copy of a node, to which `other` was added (+1) or from which it was removed (-1).
  void suppose(const PodInfo& other, const NodeState& node, int count);

 private:
  bool prepare_next_check();
  bool passes_checks(const NodeState& node, Refusals& refusals);
  bool passes_beside_rivals(const NodeState& node, Refusals& refusals);
  const std::vector<PodInfo>& rivals_on(const NodeState& node);

  const PodInfo& pod_;
  const ClusterView& view_;
  std::optional<Objection> objection_;
  std::optional<CardFinder> cards_;
  std::vector<std::unique_ptr<Check>> checks_;
  Refusals unread_;
  std::size_t rules_prepared_ = 0;
  bool every_rule_ = false;
  std::map<std::string_view, std::vector<PodInfo>> rivals_;
};

}  // namespace gpushare::scheduler

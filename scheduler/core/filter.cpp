#include "scheduler/core/filter.h"

#include "scheduler/core/preemption/rivals.h"
#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {

Filter::Filter(const PodInfo& pod, const ClusterView& view) : pod_(pod), view_(view) {
  for (const Veto veto : kVetoes) {
    objection_ = veto(pod, view);
    if (objection_) return;
  }
  if (pod.demand.gpu) cards_.emplace(pod);
}

bool Filter::admits(const NodeState& node, Refusals& refusals) {
  GPUSHARE_CHECK(!objection_);
  const std::size_t before = refusals.size();
  if ((node.nominees().empty() || passes_beside_rivals(node, refusals)) && passes_checks(node, refusals))
    return true;
  for (std::size_t i = before; i < refusals.size(); ++i) refusals[i].node = &node;
  return false;
}

bool Filter::admits(const NodeState& node) {
  unread_.clear();
  return admits(node, unread_);
}

CardSet Filter::usable_cards(const NodeState& node) {
  if (!picks_cards_on(node)) return {};
  const auto usable_on = [&](const NodeState& trial) {
    const auto [cards, lack] = cards_->find(trial);
    return lack == CardSearch::Lack::kNothing ? cards : CardSet();
  };
  if (node.nominees().empty()) return usable_on(node);
  NodeState crowded = node;
  for (const PodInfo& rival : rivals_on(node)) crowded.add(rival);
  return usable_on(crowded);
}

void Filter::suppose(const PodInfo& other, const NodeState& node, int count) {
  for (std::size_t i = 0; i < checks_.size() || prepare_next_check(); ++i)
    checks_[i]->suppose(other, node, count);
}

bool Filter::prepare_next_check() {
  while (rules_prepared_ < kRules.size()) {
    if (std::unique_ptr<Check> check = kRules[rules_prepared_++](pod_, view_)) {
      checks_.push_back(std::move(check));
      return true;
    }
  }
  return false;
}

bool Filter::passes_checks(const NodeState& node, Refusals& refusals) {
  const std::size_t before = refusals.size();
  for (std::size_t i = 0; i < checks_.size() || prepare_next_check(); ++i) {
    checks_[i]->judge(node, refusals);
    if (refusals.size() > before && !every_rule_) break;
  }
  return refusals.size() == before;
}

bool Filter::passes_beside_rivals(const NodeState& node, Refusals& refusals) {
  const std::vector<PodInfo>& rivals = rivals_on(node);
  if (rivals.empty()) return true;
  NodeState crowded = node;
  for (const PodInfo& rival : rivals) {
    crowded.add(rival);
    suppose(rival, node, +1);
  }
  const bool passes = passes_checks(crowded, refusals);
  for (const PodInfo& rival : rivals) suppose(rival, node, -1);
  return passes;
}

const std::vector<PodInfo>& Filter::rivals_on(const NodeState& node) {
  const auto [found, is_new] = rivals_.try_emplace(node.name());
  // From the view's own node, so that no trial moves a rival to another card.
  if (is_new) found->second = rivals_of(pod_, *view_.find_node(node.name()));
  return found->second;
}

}  // namespace gpushare::scheduler

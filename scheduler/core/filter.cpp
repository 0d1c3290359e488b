#include "scheduler/core/filter.h"

#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {

Filter::Filter(const PodInfo& pod, const ClusterView& view) {
  for (const Rule rule : kRules) {
    Ruling ruling = rule(pod, view);
    if (auto* objection = std::get_if<Objection>(&ruling)) {
      objection_ = std::move(*objection);
      return;
    }
    if (auto* check = std::get_if<std::unique_ptr<Check>>(&ruling)) checks_.push_back(std::move(*check));
  }
}

bool Filter::admits(const NodeState& node, Refusals& refusals) const {
  GPUSHARE_CHECK(!objection_);
  const std::size_t before = refusals.size();
  for (const auto& check : checks_) {
    check->judge(node, refusals);
    if (refusals.size() > before) break;
  }
  for (std::size_t i = before; i < refusals.size(); ++i) refusals[i].node = &node;
  return refusals.size() == before;
}

}  // namespace gpushare::scheduler

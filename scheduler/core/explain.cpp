#include "scheduler/core/explain.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "common/text.h"
#include "scheduler/core/rules/card_memory.h"

namespace gpushare::scheduler {
namespace {

// Nodes can differ without end, as in their taints, and a message is for reading.
constexpr std::size_t kLongestSummary = 768;

std::string summarize(const Refusals& refusals) {
  // Counted before they are put into words, as nodes are many and causes few.
  std::map<std::tuple<const Reason*, std::string_view, std::string_view>, int> by_cause;
  for (const Refusal& refusal : refusals) ++by_cause[{refusal.reason, refusal.subject, refusal.detail}];
  std::map<std::string, int> by_text;
  for (const auto& [cause, count] : by_cause) {
    by_text[describe({std::get<0>(cause), std::get<1>(cause), std::get<2>(cause)})] += count;
  }
  std::vector<std::string> entries;
  entries.reserve(by_text.size());
  for (const auto& [text, count] : by_text) entries.push_back(fmt::format("{} {}", count, text));
  std::ranges::sort(entries);
  return abbreviate(join(entries, ", "), kLongestSummary);
}

// Of the nodes that lack nothing but room on a card.
std::string describe_largest_share(const Refusals& refusals) {
  const Refusal* closest = nullptr;
  bool could_ever_fit = false;
  for (const Refusal& refusal : refusals) {
    if (refusal.reason != &kNoCardHasRoom) continue;
    if (closest == nullptr || refusal.available > closest->available) closest = &refusal;
    could_ever_fit |= refusal.eviction_may_help;
  }
  if (closest == nullptr) return "";
  const std::string free = amount_text(MiB(closest->available), closest->subject);
  const bool several = closest->on_cards > 1;
  return fmt::format(" The pod needs {} on {}; the largest free share{} is {}{}.{}",
                     amount_text(MiB(closest->wanted), closest->subject),
                     several ? fmt::format("each of {} cards", closest->on_cards) : "one card",
                     several ? " on so many" : "", free,
                     free.starts_with('0') ? "" : ", on node " + closest->node->name(),
                     could_ever_fit ? ""
                     : several ? " No node has so many cards in service that could hold it even when empty."
                               : " No card in service there could hold it even when empty.");
}

}  // namespace

std::string describe(const Refusal& refusal) {
  return fmt::format(fmt::runtime(refusal.reason->text), refusal.subject, refusal.detail);
}

std::string explain(const NoFit& no_fit) {
  if (!no_fit.objection && no_fit.node_count == 0) return "no nodes available to schedule pods";
  const std::string causes =
      no_fit.objection ? describe({.reason = no_fit.objection->reason, .subject = no_fit.objection->subject})
                       : summarize(no_fit.refusals);
  return fmt::format("0/{} nodes are available: {}.{}", no_fit.node_count, causes,
                     describe_largest_share(no_fit.refusals));
}

std::string explain(const Preemption& preemption) {
  switch (preemption.verdict) {
    case Preemption::Verdict::kTurnedOff:
      return " Preemption is turned off.";
    case Preemption::Verdict::kPodDeclines:
      return " It may not preempt, as its preemptionPolicy is Never.";
    case Preemption::Verdict::kWouldNotHelp:
      return " Preempting pods of lower priority would not make room.";
    case Preemption::Verdict::kMakesRoom:
      return fmt::format(" It waits for pods of lower priority to leave node {}.",
                         preemption.clearance->node->name());
    case Preemption::Verdict::kNobodyToEvict:
      break;
  }
  return "";
}

std::string_view main_reason(const NoFit& no_fit) {
  if (no_fit.objection) return no_fit.objection->reason->id;
  // A node that is merely full comes closer than one that could never do, however many those are.
  std::map<std::string_view, std::pair<bool, int>> weights;
  for (const Refusal& refusal : no_fit.refusals) {
    auto& [merely_full, count] = weights[refusal.reason->id];
    merely_full |= refusal.eviction_may_help;
    ++count;
  }
  const auto heaviest = std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; });
  return heaviest != weights.end() ? heaviest->first : "no_nodes";
}

}  // namespace gpushare::scheduler

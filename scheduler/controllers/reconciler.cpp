#include "scheduler/controllers/reconciler.h"

#include <algorithm>

#include "common/backoff.h"

namespace gpushare::scheduler {
namespace {

constexpr Backoff kAfterFailure{std::chrono::milliseconds(500), std::chrono::seconds(30)};
// Time for the watch to show the write.
constexpr Backoff kAfterSuccess{std::chrono::seconds(3), std::chrono::minutes(1)};
// How long a chore that recurs must stay away to start afresh.
constexpr Duration kMemory = std::chrono::minutes(2);

}  // namespace

void Reconciler::want(const std::string& scope, Chores chores, Instant now) {
  while (const std::optional<std::string> key = to_forget_.take_due(now)) entries_.erase(*key);

  auto earlier = keys_by_scope_.extract(scope);
  const std::vector<std::string> old_keys =
      earlier ? std::move(earlier.mapped()) : std::vector<std::string>();
  for (const std::string& key : old_keys) entries_.at(key).wanted = false;
  for (Chore& chore : chores) {
    const std::string& key = keys_by_scope_[scope].emplace_back(chore.key);
    Entry& entry = entries_[key];
    GPUSHARE_CHECK(!entry.wanted);
    entry.chore = std::move(chore);
    entry.wanted = true;
    schedule(key, now);
  }
  for (const std::string& key : old_keys) schedule(key, now);
}

Orders Reconciler::take_due(Instant now) {
  Orders orders;
  while (next_wakeup() <= now) {
    Entry& entry = entries_.at(due_.take_due(now).value());
    entry.in_flight = true;
    ++in_flight_;
    orders.chores.push_back(entry.chore);
    if (++entry.tries == 1 && entry.chore.announcement) {
      orders.events.emplace_back(*entry.chore.announcement).controller = controller_;
    }
  }
  return orders;
}

std::optional<kube::Event> Reconciler::answered(const ChoreAnswered& answer, Instant now) {
  Entry& entry = entries_.at(answer.key);
  entry.in_flight = false;
  --in_flight_;
  entry.not_before =
      now + (answer.outcome == WriteOutcome::kApplied ? kAfterSuccess : kAfterFailure).after(entry.tries);

  std::optional<kube::Event> warning;
  if (answer.outcome == WriteOutcome::kRefused && !std::exchange(entry.warned, true)) {
    const ActionWords& words = words_for(entry.chore.action);
    warning = {.regarding = subject_of(entry.chore.action),
               .type = kube::Event::Type::kWarning,
               .reason = std::string(words.failure),
               .action = "Reconciling",
               .note = fmt::format("cannot {}, and will try again: {}", words.purpose, answer.error),
               .controller = controller_};
  }
  schedule(answer.key, now);
  return warning;
}

void Reconciler::schedule(const std::string& key, Instant now) {
  const Entry& entry = entries_.at(key);
  if (entry.in_flight) return;
  if (entry.wanted) {
    to_forget_.cancel(key);
    due_.set(key, std::max(now, entry.not_before));
    return;
  }
  due_.cancel(key);
  if (entry.chore.recurs) {
    to_forget_.set(key, now + kMemory);
  } else {
    entries_.erase(key);
  }
}

}  // namespace gpushare::scheduler

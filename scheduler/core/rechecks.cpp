#include "scheduler/core/rechecks.h"

#include <algorithm>
#include <limits>

#include "scheduler/core/deadlines.h"

namespace gpushare::scheduler {
namespace {

constexpr Duration kCreditForRechecks = std::chrono::milliseconds(200);
constexpr Turn kEndOfLine{.negated_priority = std::numeric_limits<std::int64_t>::max()};

}  // namespace

Rechecks::Rechecks() : allowance_(kCreditForRechecks) {}

void Rechecks::refresh(Turn turn, Instant when) {
  refresh_times_.emplace(turn, when);
  refreshes_.emplace(when, turn);
}

void Rechecks::cancel(Turn turn) {
  woken_.erase(turn);
  if (woken_.empty()) last_woken_.reset();
  if (const auto due = refresh_times_.extract(turn)) refreshes_.erase({due.mapped(), turn});
}

// The two kinds take turns, so that neither starves the other.
std::optional<Turn> Rechecks::take(std::optional<Turn> next_in_line, Instant now) {
  if (now < allowance_.next_use()) return std::nullopt;
  const Turn limit = next_in_line.value_or(kEndOfLine);
  const bool refresh_due =
      !refreshes_.empty() && refreshes_.begin()->first <= now && refreshes_.begin()->second < limit;
  under_way_ = refresh_due && refresh_is_next_ ? std::nullopt : next_woken(limit);
  refresh_is_next_ = under_way_.has_value();
  if (!under_way_ && refresh_due) under_way_ = refreshes_.begin()->second;
  if (under_way_) cancel(*under_way_);
  return under_way_;
}

void Rechecks::parked(Turn turn, Duration pause, Instant now) {
  if (std::exchange(under_way_, std::nullopt) == turn) allowance_.spend(pause, now);
}

Instant Rechecks::next_due() const {
  if (!woken_.empty()) return allowance_.next_use();
  return refreshes_.empty() ? kNever : std::max(refreshes_.begin()->first, allowance_.next_use());
}

// In a ring, so that none starves while the same few are woken again and again.
std::optional<Turn> Rechecks::next_woken(Turn limit) {
  auto next = last_woken_ ? woken_.upper_bound(*last_woken_) : woken_.begin();
  if (next == woken_.end()) next = woken_.begin();
  if (next == woken_.end()) return std::nullopt;
  if (*next < limit) return last_woken_ = *next;
  return *woken_.begin() < limit ? std::optional(*woken_.begin()) : std::nullopt;
}

}  // namespace gpushare::scheduler

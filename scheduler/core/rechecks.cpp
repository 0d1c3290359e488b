#include "scheduler/core/rechecks.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace gpushare::scheduler {
namespace {

constexpr Duration kCreditForRechecks = std::chrono::milliseconds(200);
constexpr Turn kEndOfLine{.negated_priority = std::numeric_limits<std::int64_t>::max()};

}  // namespace

Rechecks::Rechecks() : allowance_(kCreditForRechecks) {}

void Rechecks::cancel(Turn turn) {
  woken_.erase(turn);
  if (woken_.empty()) last_woken_.reset();
  refreshes_.cancel(turn);
}

// The two kinds take turns, so that neither starves the other.
std::optional<Turn> Rechecks::take(std::optional<Turn> next_in_line, Instant now) {
  if (now < allowance_.next_use()) return std::nullopt;
  const Turn limit = next_in_line.value_or(kEndOfLine);
  const std::optional<Turn> refresh = refreshes_.first_due(now);
  const bool refresh_due = refresh && *refresh < limit;
  under_way_ = refresh_due && refresh_is_next_ ? std::nullopt : next_woken(limit);
  refresh_is_next_ = under_way_.has_value();
  if (!under_way_ && refresh_due) under_way_ = refresh;
  if (under_way_) cancel(*under_way_);
  return under_way_;
}

void Rechecks::parked(Turn turn, Duration pause, Instant now) {
  if (std::exchange(under_way_, std::nullopt) == turn) allowance_.spend(pause, now);
}

Instant Rechecks::next_due() const {
  if (!woken_.empty()) return allowance_.next_use();
  return std::max(refreshes_.next(), allowance_.next_use());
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

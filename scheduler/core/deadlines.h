#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/clock.h"

namespace gpushare::scheduler {

// For a time that never comes, and one that has always come.
inline constexpr Instant kNever = Instant::max();
inline constexpr Instant kAtOnce = Instant::min();

// At most one deadline for each key.
class Deadlines {
 public:
  // Keeps the earlier one, where the key has a deadline already.
  void set(const std::string& key, Instant when);
  void cancel(const std::string& key);

  std::optional<std::string> take_due(Instant now);
  Instant next() const { return in_order_.empty() ? kNever : in_order_.begin()->first; }

 private:
  std::unordered_map<std::string, Instant> by_key_;
  std::set<std::pair<Instant, std::string>> in_order_;
};

}  // namespace gpushare::scheduler

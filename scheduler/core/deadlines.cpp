#include "scheduler/core/deadlines.h"

namespace gpushare::scheduler {

void Deadlines::set(const std::string& key, Instant when) {
  if (const auto found = by_key_.find(key); found != by_key_.end() && found->second <= when) return;
  cancel(key);
  by_key_.emplace(key, when);
  in_order_.emplace(when, key);
}

void Deadlines::cancel(const std::string& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return;
  in_order_.erase({found->second, key});
  by_key_.erase(found);
}

std::optional<std::string> Deadlines::take_due(Instant now) {
  if (next() > now) return std::nullopt;
  std::string key = in_order_.begin()->second;
  cancel(key);
  return key;
}

}  // namespace gpushare::scheduler

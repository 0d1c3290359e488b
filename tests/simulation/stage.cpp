#include "tests/simulation/stage.h"

#include <fmt/core.h>

namespace gpushare::simulation {

void Stage::after(Duration delay, const void* owner, std::function<void()> action) {
  agenda_.emplace(now_ + delay, Entry{owner, std::move(action)});
}

void Stage::cancel(const void* owner) {
  std::erase_if(agenda_, [&](const auto& entry) { return entry.second.owner == owner; });
}

bool Stage::run_next() {
  if (agenda_.empty()) return false;
  const auto next = agenda_.extract(agenda_.begin());
  now_ = next.key();
  next.mapped().action();
  return true;
}

bool Stage::strikes(std::string_view fault) { return stormy && features(fault); }

bool Stage::features(std::string_view trait) {
  auto chance = chances_.find(trait);
  if (chance == chances_.end()) chance = chances_.emplace(trait, dice.one_of({0, 0, 10, 20, 40})).first;
  if (!dice.percent(chance->second)) return false;
  count(trait);
  return true;
}

void Stage::count(std::string_view what) {
  ++tally_[std::string(what)];
  trace(what);
}

void Stage::trace(std::string_view line) const {
  if (tracing_) fmt::print("{:10.3f} {}\n", std::chrono::duration<double>(now_ - Instant(1h)).count(), line);
}

}  // namespace gpushare::simulation

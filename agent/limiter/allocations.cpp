#include "agent/limiter/allocations.h"

namespace gpushare::limiter {

void Allocations::add(Key key, const Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  entries_.insert_or_assign(key, allocation);
}

Allocations::Entries Allocations::take(Key key) {
  const std::lock_guard lock(mutex_);
  Entries taken;
  taken.insert(entries_.extract(key));
  return taken;
}

Allocations::Entries Allocations::take_all_of(const cuda::Context* context) {
  const std::lock_guard lock(mutex_);
  Entries taken;
  if (context == nullptr) return taken;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (entry->second.context == context) taken.insert(entries_.extract(entry));
  }
  return taken;
}

void Allocations::put_back(Entries& entries) {
  const std::lock_guard lock(mutex_);
  entries_.merge(entries);
}

}  // namespace gpushare::limiter

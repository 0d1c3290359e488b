#include "scheduler/core/queue.h"

#include <algorithm>

namespace gpushare::scheduler {

void Queue::add_or_update(kube::Ref<kube::Pod> pod) {
  auto found = entries_.find(pod->meta.uid);
  if (found == entries_.end()) {
    const Turn turn{-std::int64_t{pod->spec->priority}, pod->meta.created, arrivals_++};
    found = entries_.emplace(pod->meta.uid, Entry{PodInfo(pod), turn}).first;
  }
  Entry& entry = found->second;
  const bool edited = entry.pod.object->spec != pod->spec || entry.pod.meta().labels != pod->meta.labels ||
                      entry.pod.meta().annotations != pod->meta.annotations;
  entry.pod.object = std::move(pod);
  if (edited) entry.pod.demand = demand_of(*entry.pod.object);
  const bool ungated = entry.state == State::kGated && !entry.pod.spec().gated;
  if (ungated || (edited && entry.state == State::kParked)) move(entry, State::kReady);
}

void Queue::remove(const std::string& uid) {
  const auto found = entries_.find(uid);
  if (found == entries_.end()) return;
  move(found->second, State::kTaken);
  entries_.erase(found);
}

const PodInfo* Queue::take(Instant now) {
  wake(parking_.find_one_that_fits());
  while (const auto uid = retries_.take_due(now)) move(entries_.at(*uid), State::kReady);
  wake(parking_.take_recheck(ready_.empty() ? std::nullopt : std::optional(ready_.begin()->first), now));
  if (ready_.empty()) return nullptr;
  Entry& entry = *ready_.begin()->second;
  move(entry, State::kTaken);
  return &entry.pod;
}

void Queue::park(const std::string& uid, Wait wait, std::string_view reason, Instant now) {
  Entry& entry = entries_.at(uid);
  move(entry, State::kParked);
  entry.reason = reason;
  parking_.add(entry.turn, entry.pod, std::move(wait), now);
}

void Queue::delay(const std::string& uid, Instant until) {
  move(entries_.at(uid), State::kDelayed);
  retries_.set(uid, until);
}

void Queue::retry_if_parked(const std::string& uid, Instant when) {
  const auto found = entries_.find(uid);
  if (found != entries_.end() && found->second.state == State::kParked) retries_.set(uid, when);
}

int Queue::count_failure(const std::string& uid, const std::string& node) {
  std::map<std::string, int>& failed_nodes = entries_.at(uid).pod.failed_nodes;
  ++failed_nodes[node];
  int failures = 0;
  for (const auto& [name, count] : failed_nodes) failures += count;
  return failures;
}

Instant Queue::next_wakeup() const {
  return ready_.empty() ? std::min(parking_.next_wakeup(), retries_.next()) : kAtOnce;
}

const PodInfo* Queue::find(const std::string& uid) const {
  const auto found = entries_.find(uid);
  return found != entries_.end() ? &found->second.pod : nullptr;
}

std::vector<std::string> Queue::uids() const {
  std::vector<std::string> uids;
  uids.reserve(entries_.size());
  for (const auto& [uid, entry] : entries_) uids.push_back(uid);
  return uids;
}

std::map<std::string_view, int> Queue::count_by_reason() const {
  std::map<std::string_view, int> counts{{"queued", 0}, {"binding", 0}, {"gated", 0}, {"bind_error", 0}};
  for (const auto& [uid, entry] : entries_) {
    switch (entry.state) {
      case State::kGated:
        ++counts["gated"];
        break;
      case State::kReady:
        ++counts["queued"];
        break;
      case State::kTaken:
      case State::kParked:
        ++counts[entry.reason];
        break;
      case State::kDelayed:
        ++counts["bind_error"];
        break;
    }
  }
  return counts;
}

void Queue::move(Entry& entry, State state) {
  if (entry.state == State::kReady) ready_.erase(entry.turn);
  if (entry.state == State::kParked) parking_.remove(entry.turn);
  retries_.cancel(entry.pod.uid());
  entry.state = state;
  if (state == State::kReady) ready_.emplace(entry.turn, &entry);
}

void Queue::wake(const PodInfo* parked) {
  if (parked != nullptr) move(entries_.at(parked->uid()), State::kReady);
}

}  // namespace gpushare::scheduler

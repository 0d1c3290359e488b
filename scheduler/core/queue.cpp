#include "scheduler/core/queue.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

using namespace std::chrono_literals;

// A change anywhere may let a pod in anywhere, which only a full attempt can tell. The more pods are parked,
// the longer each pauses between two of these, which holds them all to a thousand a second.
constexpr Duration kRetryPerParkedPod = 1ms;

// A change that does not let a pod in may still outdate its message, so it is tried in full a little later.
// The more pods are parked the later, which holds all such attempts to a hundred a second.
constexpr Duration kSoonestRefresh = 1s;
constexpr Duration kRefreshPerParkedPod = 10ms;

}  // namespace

void Queue::add_or_update(kube::Ref<kube::Pod> pod) {
  auto found = entries_.find(pod->meta.uid);
  if (found == entries_.end()) {
    const Turn turn{-std::int64_t{pod->spec->priority}, pod->meta.created, arrivals_++};
    found = entries_.emplace(pod->meta.uid, Entry{PodInfo(pod), turn}).first;
  }
  Entry& entry = found->second;
  const bool edited = entry.pod.spec() != pod->spec || entry.pod.meta().labels != pod->meta.labels ||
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

void Queue::notice(const NodeChange& change) {
  if ((change.what & awaited_) == 0) return;
  sweep_.what |= change.what;
  sweep_.nodes.insert(change.node);
  sweep_.next.reset();
}

const PodInfo* Queue::take(Instant now, const Probe& probe) {
  sweep_until_one_fits(probe);
  while (const auto uid = retries_.take_due(now)) move(entries_.at(*uid), State::kReady);
  if (ready_.empty()) return nullptr;
  Entry& entry = *ready_.begin()->second;
  move(entry, State::kTaken);
  return &entry.pod;
}

void Queue::park(const std::string& uid, WakeOn wake_on, std::string_view reason, Instant now) {
  Entry& entry = entries_.at(uid);
  move(entry, State::kParked);
  entry.wake_on = wake_on;
  entry.reason = reason;
  entry.parked_at = now;
  awaited_ |= wake_on.on_node | wake_on.anywhere;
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

Instant Queue::next_wakeup() const { return !ready_.empty() || sweep_.what != 0 ? kAtOnce : retries_.next(); }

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
  ready_.erase(entry.turn);
  parked_.erase(entry.turn);
  retries_.cancel(entry.pod.uid());
  if (parked_.empty()) awaited_ = 0;
  entry.state = state;
  if (state == State::kReady) ready_.emplace(entry.turn, &entry);
  if (state == State::kParked) parked_.emplace(entry.turn, &entry);
}

// It stops at the first pod that fits, which will likely take the room that the rest would be woken for.
void Queue::sweep_until_one_fits(const Probe& probe) {
  if (sweep_.what == 0) return;
  for (auto next = sweep_.next ? parked_.lower_bound(*sweep_.next) : parked_.begin(); next != parked_.end();
       ++next) {
    if (Entry& entry = *next->second; fits_after_changes(entry, probe)) {
      sweep_.next = entry.turn;
      move(entry, State::kReady);
      return;
    }
  }
  sweep_ = {};
}

bool Queue::fits_after_changes(Entry& entry, const Probe& probe) {
  if ((entry.wake_on.anywhere & sweep_.what) != 0) {
    retries_.set(entry.pod.uid(), entry.parked_at + kRetryPerParkedPod * (std::ssize(parked_) - 1));
  }
  if ((entry.wake_on.on_node & sweep_.what) == 0) return false;

  const std::optional<WakeOn> still_refused = probe(entry.pod, sweep_.nodes);
  if (!still_refused) return true;
  entry.wake_on |= *still_refused;
  awaited_ |= still_refused->on_node | still_refused->anywhere;
  const Duration pause = std::max(kSoonestRefresh, kRefreshPerParkedPod * std::ssize(parked_));
  retries_.set(entry.pod.uid(), entry.parked_at + pause);
  return false;
}

}  // namespace gpushare::scheduler

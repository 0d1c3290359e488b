#include "scheduler/core/parking.h"

#include <algorithm>

#include "scheduler/core/tiers/membership.h"

namespace gpushare::scheduler {
namespace {

using namespace std::chrono_literals;

// The pause between two looks at all parked pods. It is a hundred times what a look takes.
constexpr Duration kSpreadingPerPod = 10us;

// A change that does not let a pod in may still outdate its message, or let it preempt, so it is tried in
// full a little later. With 10,000 parked that is after five minutes, which is kube-scheduler's wait.
constexpr Duration kSoonestRefresh = 1s;
constexpr Duration kRefreshPerPod = 30ms;

// A full attempt that fails is followed by a pause of about twenty times what it took, once the credit is
// gone.
constexpr Duration kPausePerNode = 5us;
constexpr Duration kPausePerPod = 1us;
constexpr Duration kCreditForRechecks = 200ms;

// So many pods that need a census may be tried ahead of a newcomer. The rest get a full attempt in their
// time.
constexpr int kCensusesAtOnce = 16;

// It must count the cluster's pods to be tried even on one node.
bool needs_census(const PodInfo& pod, const ClusterView& view) {
  return pod.spec().depends_on_peers() || policy_of(*pod.object, view.catalog()) != nullptr;
}

}  // namespace

Parking::Parking(const ClusterView& view) : view_(view), vain_rechecks_(kCreditForRechecks) {}

void Parking::add(Turn turn, const PodInfo& pod, Wait wait, Instant now) {
  awaited_ |= wait.wake_on();
  spots_.emplace(turn, Spot{&pod, std::move(wait), now});
  if (std::exchange(recheck_under_way_, false) && turn == last_recheck_)
    vain_rechecks_.spend(kPausePerNode * std::ssize(view_.nodes()) + kPausePerPod * std::ssize(view_.pods()),
                         now);
}

void Parking::remove(Turn turn) {
  const auto removed = spots_.extract(turn);
  if (!removed) return;
  if (const std::optional<Instant>& when = removed.mapped().refresh_at) refreshes_.erase({*when, turn});
  rechecks_.erase(turn);
  if (spots_.empty()) awaited_ = {};
}

void Parking::notice(const NodeChange& change) {
  if ((change.what & (awaited_.on_node | awaited_.anywhere | awaited_.of_peers)) != 0) news_ |= change;
  if ((change.what & awaited_.on_node) == 0) return;
  changed_nodes_[change.node] |= change;
  next_to_probe_.reset();
}

// It stops at the first pod that fits, which will likely take the room that the rest would be woken for.
const PodInfo* Parking::find_one_that_fits() {
  if (changed_nodes_.empty()) return nullptr;
  ChangedNodes nodes;
  for (const auto& [name, news] : changed_nodes_) {
    if (const NodeState* node = view_.find_node(name)) nodes.emplace_back(node, &news);
  }
  int censuses_left = kCensusesAtOnce;
  for (auto next = next_to_probe_ ? spots_.lower_bound(*next_to_probe_) : spots_.begin();
       next != spots_.end(); ++next) {
    if (fits_one_of(nodes, next->first, next->second, censuses_left)) {
      next_to_probe_ = next->first;
      return next->second.pod;
    }
  }
  changed_nodes_.clear();
  return nullptr;
}

// In a ring, so that none starves while the same few are woken again and again.
const PodInfo* Parking::take_recheck(std::optional<Turn> next_in_line, Instant now) {
  if (news_.what != 0 && now >= next_spreading_) spread_news(now);
  while (!refreshes_.empty() && refreshes_.begin()->first <= now)
    rechecks_.insert(refreshes_.extract(refreshes_.begin()).value().second);
  if (rechecks_.empty()) last_recheck_.reset();
  if (rechecks_.empty() || now < vain_rechecks_.next_use()) return nullptr;

  const auto may_go = [&](auto turn) {
    return turn != rechecks_.end() && (!next_in_line || *turn < *next_in_line);
  };
  auto next = last_recheck_ ? rechecks_.upper_bound(*last_recheck_) : rechecks_.begin();
  if (!may_go(next)) next = rechecks_.begin();
  if (!may_go(next)) return nullptr;
  last_recheck_ = rechecks_.extract(next).value();
  recheck_under_way_ = true;
  return spots_.at(*last_recheck_).pod;
}

Instant Parking::next_wakeup() const {
  if (!changed_nodes_.empty()) return kAtOnce;
  return std::min({news_.what != 0 ? next_spreading_ : kNever,
                   refreshes_.empty() ? kNever : refreshes_.begin()->first,
                   rechecks_.empty() ? kNever : vain_rechecks_.next_use()});
}

bool Parking::fits_one_of(const ChangedNodes& nodes, Turn turn, Spot& spot, int& censuses_left) {
  std::optional<Filter> filter;
  for (const auto& [node, news] : nodes) {
    if (!spot.wait.may_end_on(*spot.pod, *node, *news)) continue;
    if (!filter && needs_census(*spot.pod, view_) && --censuses_left < 0) {
      rechecks_.insert(turn);
      break;
    }
    if (!filter) filter.emplace(*spot.pod, view_);
    if (spot.wait.ends_on(*node, *filter)) return true;
  }
  awaited_ |= spot.wait.wake_on();
  return false;
}

void Parking::spread_news(Instant now) {
  const std::int64_t others = std::ssize(spots_) - 1;
  const Duration until_refresh = std::max(kSoonestRefresh, kRefreshPerPod * others);
  for (auto& [turn, spot] : spots_) {
    if (spot.wait.may_end_anywhere(*spot.pod->object, news_)) {
      rechecks_.insert(turn);
    } else if (!spot.refresh_at && (spot.wait.wake_on().on_node & news_.what) != 0) {
      spot.refresh_at = spot.since + until_refresh;
      refreshes_.emplace(*spot.refresh_at, turn);
    }
  }
  news_ = {};
  next_spreading_ = now + kSpreadingPerPod * others;
}

}  // namespace gpushare::scheduler

#include "scheduler/core/parking.h"

#include <algorithm>
#include <memory>

#include "scheduler/core/tiers/membership.h"

namespace gpushare::scheduler {
namespace {

using namespace std::chrono_literals;

// The pause between two spreadings of the news grows with the pods, as the work of one does.
constexpr Duration kSpreadingPerPod = 10us;

// A change that does not let a pod in may still outdate its message, or let it preempt, so it is tried in
// full a little later. With 10,000 parked that is after five minutes, which is kube-scheduler's wait.
constexpr Duration kSoonestRefresh = 1s;
constexpr Duration kRefreshPerPod = 30ms;

// About twenty times what a full attempt takes.
Duration pause_after_vain_recheck(const ClusterView& view) {
  return 5us * std::ssize(view.nodes()) + 1us * std::ssize(view.pods());
}

// It must count the cluster's pods to be tried even on one node.
bool needs_census(const PodInfo& pod, const ClusterView& view) {
  return pod.spec().depends_on_peers() || policy_of(*pod.object, view.catalog()) != nullptr;
}

}  // namespace

void Parking::add(Turn turn, const PodInfo& pod, Wait wait, Instant now) {
  awaited_ |= wait.wake_on();
  Spot spot{turn, &pod, std::move(wait), now};
  if (const auto place = spot_for(turn); place != spots_.end() && place->pod == nullptr) {
    *place = std::move(spot);
  } else {
    spots_.insert(place, std::move(spot));
  }
  ++pods_;
  rechecks_.parked(turn, pause_after_vain_recheck(view_), now);
}

void Parking::remove(Turn turn) {
  spot_for(turn)->pod = nullptr;
  rechecks_.cancel(turn);
  if (--pods_ == 0) awaited_ = {};
  if (pods_ * 2 < std::ssize(spots_))
    std::erase_if(spots_, [](const Spot& spot) { return spot.pod == nullptr; });
}

void Parking::notice(const NodeChange& change) {
  if ((change.what & (awaited_.on_node | awaited_.anywhere | awaited_.of_peers)) != 0) news_ |= change;
  if ((change.what & awaited_.on_node) == 0) return;
  changed_nodes_[change.node] |= change;
  last_to_fit_.reset();
}

// It stops at the first pod that fits, which will likely take the room that the rest would be woken for.
const PodInfo* Parking::find_one_that_fits() {
  if (changed_nodes_.empty()) return nullptr;
  Sweep sweep;
  for (const auto& [name, news] : changed_nodes_) {
    if (const NodeState* node = view_.find_node(name)) sweep.nodes.emplace_back(node, &news);
  }
  const auto first =
      last_to_fit_ ? std::ranges::upper_bound(spots_, *last_to_fit_, {}, &Spot::turn) : spots_.begin();
  for (auto spot = first; spot != spots_.end(); ++spot) {
    if (spot->pod == nullptr || !fits_one_of(sweep, *spot)) continue;
    last_to_fit_ = spot->turn;
    return spot->pod;
  }
  changed_nodes_.clear();
  return nullptr;
}

const PodInfo* Parking::take_recheck(std::optional<Turn> next_in_line, Instant now) {
  if (news_.what != 0 && now >= next_spreading_) spread_news(now);
  const std::optional<Turn> turn = rechecks_.take(next_in_line, now);
  return turn ? spot_for(*turn)->pod : nullptr;
}

Instant Parking::next_wakeup() const {
  if (!changed_nodes_.empty()) return kAtOnce;
  return std::min(news_.what != 0 ? next_spreading_ : kNever, rechecks_.next_due());
}

std::vector<Parking::Spot>::iterator Parking::spot_for(Turn turn) {
  return std::ranges::lower_bound(spots_, turn, {}, &Spot::turn);
}

bool Parking::fits_one_of(Sweep& sweep, Spot& spot) {
  std::unique_ptr<Filter> filter;
  for (const auto& [node, news] : sweep.nodes) {
    const Wait::Prospect prospect = spot.wait.review(*node, news->what);
    if (prospect == Wait::Prospect::kNone) continue;
    if (prospect == Wait::Prospect::kIfPeerMoved &&
        (--sweep.peer_checks_left < 0 || !news->movers.include_peer_of(*spot.pod->object))) {
      continue;
    }
    if (!filter && needs_census(*spot.pod, view_) && --sweep.censuses_left < 0) {
      rechecks_.wake(spot.turn);
      break;
    }
    if (!filter) filter = std::make_unique<Filter>(*spot.pod, view_);
    if (spot.wait.ask_rules(*node, *filter)) return true;
  }
  awaited_ |= spot.wait.wake_on();
  return false;
}

void Parking::spread_news(Instant now) {
  const Duration until_refresh = std::max(kSoonestRefresh, kRefreshPerPod * pods_);
  for (Spot& spot : spots_) {
    if (spot.pod == nullptr) continue;
    const WakeOn& wake_on = spot.wait.wake_on();
    if ((wake_on.anywhere & news_.what) != 0 ||
        ((wake_on.of_peers & news_.what) != 0 && news_.movers.include_peer_of(*spot.pod->object))) {
      rechecks_.wake(spot.turn);
    } else if ((wake_on.on_node & news_.what) != 0 && !std::exchange(spot.awaits_refresh, true)) {
      rechecks_.refresh(spot.turn, spot.since + until_refresh);
    }
  }
  news_ = {};
  next_spreading_ = now + kSpreadingPerPod * (pods_ - 1);
}

}  // namespace gpushare::scheduler

#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scheduler/core/deadlines.h"
#include "scheduler/core/rechecks.h"
#include "scheduler/core/wait.h"

namespace gpushare::scheduler {

// The pods that fit nowhere. However many they are, they must not slow the pods that do fit.
//
// When a node changes, those that it could help are tried on that node alone, at once and in turn, so that
// no newcomer takes their room. Any other cause to try one again needs a full attempt: a recheck.
class Parking {
 public:
  explicit Parking(const ClusterView& view) : view_(view) {}

  // The pod must stay where it is until it is removed.
  void add(Turn turn, const PodInfo& pod, Wait wait, Instant now);
  void remove(Turn turn);
  void notice(const NodeChange& change);

  // The next pod that fits a node which has changed, if any.
  const PodInfo* find_one_that_fits();
  // A pod that is due a full attempt, if any, and not behind `next_in_line`.
  const PodInfo* take_recheck(std::optional<Turn> next_in_line, Instant now);
  // When either next has something to do.
  Instant next_wakeup() const;

 private:
  struct Spot {
    Turn turn;
    const PodInfo* pod = nullptr;  // Null while it is vacant.
    Wait wait;
    Instant since;
    bool awaits_refresh = false;
  };
  // One look at all pods. It bounds the dear steps, and a pod that misses out on one gets a recheck.
  struct Sweep {
    std::vector<std::pair<const NodeState*, const News*>> nodes;
    int peer_checks_left = 64;
    int censuses_left = 16;
  };

  std::vector<Spot>::iterator spot_for(Turn turn);
  bool fits_one_of(Sweep& sweep, Spot& spot);
  void spread_news(Instant now);

  const ClusterView& view_;
  // By turn, and in one array since each departure from a node sweeps them all. A pod that is tried in vain
  // comes back to the spot that it left.
  std::vector<Spot> spots_;
  std::int64_t pods_ = 0;
  WakeOn awaited_;  // By some pod.

  // What the pods after `last_to_fit_` have yet to be tried for.
  std::map<std::string, News> changed_nodes_;
  std::optional<Turn> last_to_fit_;

  // Of the whole cluster, since it was last spread.
  News news_;
  Instant next_spreading_ = kAtOnce;
  Rechecks rechecks_;
};

}  // namespace gpushare::scheduler

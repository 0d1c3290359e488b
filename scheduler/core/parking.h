#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/allowance.h"
#include "scheduler/core/deadlines.h"
#include "scheduler/core/turn.h"
#include "scheduler/core/wait.h"

namespace gpushare::scheduler {

// The pods that fit nowhere. However many they are, they must not slow the pods that do fit.
//
// When a node changes, those that it could help are tried on that node alone, at once and in turn, so that
// no newcomer takes their room. Any other cause to try one again needs a full attempt, and those are
// rationed.
class Parking {
 public:
  explicit Parking(const ClusterView& view);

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
    const PodInfo* pod = nullptr;
    Wait wait;
    Instant since;
    std::optional<Instant> refresh_at;
  };
  using ChangedNodes = std::vector<std::pair<const NodeState*, const News*>>;

  bool fits_one_of(const ChangedNodes& nodes, Turn turn, Spot& spot, int& censuses_left);
  void spread_news(Instant now);

  const ClusterView& view_;
  std::map<Turn, Spot> spots_;
  WakeOn awaited_;  // By some pod.

  // What the pods from `next_to_probe_` on have yet to be shown.
  std::map<std::string, News> changed_nodes_;
  std::optional<Turn> next_to_probe_;

  // Of the whole cluster, since it was last spread.
  News news_;
  Instant next_spreading_ = kAtOnce;
  std::set<std::pair<Instant, Turn>> refreshes_;
  std::set<Turn> rechecks_;
  std::optional<Turn> last_recheck_;
  bool recheck_under_way_ = false;
  Allowance vain_rechecks_;
};

}  // namespace gpushare::scheduler

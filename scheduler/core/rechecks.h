#pragma once

#include <optional>
#include <set>

#include "common/allowance.h"
#include "scheduler/core/deadlines.h"
#include "scheduler/core/turn.h"

namespace gpushare::scheduler {

// The parked pods that are owed a full attempt. Attempts that fail are rationed.
class Rechecks {
 public:
  Rechecks();

  // For a pod that may fit now.
  void wake(Turn turn) { woken_.insert(turn); }
  // For a pod whose message may be out of date, or that may be able to preempt.
  void refresh(Turn turn, Instant when) { refreshes_.set(turn, when); }
  void cancel(Turn turn);

  // One that is due, and not behind `next_in_line`.
  std::optional<Turn> take(std::optional<Turn> next_in_line, Instant now);
  // The pod has been parked. If that ends a recheck, the next waits for `pause`, once the credit is gone.
  void parked(Turn turn, Duration pause, Instant now);
  Instant next_due() const;

 private:
  std::optional<Turn> next_woken(Turn limit);

  std::set<Turn> woken_;
  std::optional<Turn> last_woken_;
  DeadlinesBy<Turn> refreshes_;
  bool refresh_is_next_ = false;
  std::optional<Turn> under_way_;
  Allowance allowance_;
};

}  // namespace gpushare::scheduler

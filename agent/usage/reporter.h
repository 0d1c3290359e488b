#pragma once

#include <optional>

#include "agent/usage/peaks.h"

namespace gpushare::agent {

// Decides when the node's usage report is rewritten. Each write reaches every watcher of nodes, so there is
// one only for a change that matters or as a heartbeat, and over time at most one in kPeriod.
class Reporter {
 public:
  static constexpr std::chrono::minutes kPeriod{1};
  // After a quiet time this many may follow each other closely, as when a pod starts and loads its model.
  static constexpr int kBurst = 5;
  // Time for a write to show in the node.
  static constexpr std::chrono::seconds kLeastPause{2};

  // The report to write in place of the one `shown` in the node, if any.
  std::optional<UsageReport> next(const UsageReport& shown, const Accounts& accounts, const Peaks& peaks,
                                  Instant now, WallTime wall_time);

 private:
  bool take_turn(Instant now);

  Instant earliest_ = Instant::min();
  Instant paid_off_ = Instant::min();  // When the writes so far would have ended, had each taken kPeriod.
};

}  // namespace gpushare::agent

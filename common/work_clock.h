#pragma once

#include <algorithm>
#include <ctime>

#include "common/clock.h"

namespace gpushare {

// How long this thread has been at a piece of work. The waits that a busy machine or a CPU limit impose
// count, down to a fiftieth of a core; a standstill, as under SIGSTOP, does not.
class WorkClock {
 public:
  Duration elapsed() const { return std::min(instant_now() - start_, 50 * (cpu_time() - cpu_start_)); }

 private:
  static Duration cpu_time() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
  }

  Instant start_ = instant_now();
  Duration cpu_start_ = cpu_time();
};

}  // namespace gpushare

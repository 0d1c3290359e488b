#pragma once

#include "common/clock.h"

namespace gpushare {

// A delay that doubles with each failure in a row, up to a limit.
struct Backoff {
  Duration first;
  Duration longest;

  // `failures` counts from 1. `jitter`, from 0 to 1, shortens the delay by up to half, so that clients
  // that failed together do not return together.
  Duration after(int failures, double jitter = 0) const;
};

}  // namespace gpushare

#include "common/backoff.h"

#include <algorithm>

namespace gpushare {

Duration Backoff::after(int failures, double jitter) const {
  Duration delay = first;
  for (int doubled = 1; doubled < failures && delay < longest; ++doubled) delay *= 2;
  return std::chrono::duration_cast<Duration>(std::min(delay, longest) * (1 - jitter / 2));
}

}  // namespace gpushare

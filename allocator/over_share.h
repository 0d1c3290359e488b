#pragma once

#include <algorithm>

#include "common/units.h"

namespace gpushare {

// A framework under the limiter fills its share, and the driver then counts a little more: loaded kernels,
// and the error in the estimate of a context. So the larger of 256 MiB and 5% is tolerated.
inline bool is_over_share(MiB used, MiB share) {
  return used - share > std::max(MiB(256), MiB(share.count() / 20));
}

}  // namespace gpushare

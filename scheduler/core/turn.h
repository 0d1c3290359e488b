#pragma once

#include <compare>
#include <cstdint>

#include "common/clock.h"

namespace gpushare::scheduler {

// A waiting pod's place in line: by priority and then age.
// Creation times are whole seconds, so the order of arrival breaks their ties.
struct Turn {
  std::int64_t negated_priority = 0;
  WallTime created;
  std::uint64_t arrival = 0;

  auto operator<=>(const Turn&) const = default;
};

}  // namespace gpushare::scheduler

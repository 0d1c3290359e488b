#pragma once

#include <string>

#include "allocator/gpu_request.h"
#include "allocator/names.h"

namespace gpushare::cli {

// GPU memory, both exactly and in whole units. Units err towards full, so no share reads as nothing.
struct Measure {
  static Measure of_room(MiB amount) { return {amount, to_whole_units(amount)}; }
  static Measure of_share(MiB amount) { return {amount, divide_rounding_up(amount.count(), kGiB.count())}; }

  Measure& operator+=(const Measure& other) {
    return *this = {exact + other.exact, saturating_add(units, other.units)};
  }

  // "1500Mi" or "16Gi" where there are fine shares, and else a count of units.
  std::string text(bool fine) const {
    return fine ? amount_text(exact, names::kFineMemory) : std::to_string(units);
  }

  MiB exact;
  std::int64_t units = 0;
};

}  // namespace gpushare::cli

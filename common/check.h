#pragma once

namespace gpushare {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace gpushare

// Aborts, in release builds too, when one of the code's own invariants is broken.
// Never for input: a bad file or a bad object from the cluster is a Result.
#define GPUSHARE_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::gpushare::check_failed(#condition, __FILE__, __LINE__))

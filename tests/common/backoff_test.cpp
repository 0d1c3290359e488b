#include "common/backoff.h"

#include <gtest/gtest.h>

#include <climits>

namespace gpushare {
namespace {

using namespace std::chrono_literals;

TEST(Backoff, DoublesUpToItsLimitAndJitterTakesOffHalfAtMost) {
  const struct {
    int failures;
    double jitter;
    Duration want;
  } cases[] = {
      {1, 0, 1s}, {2, 0, 2s}, {4, 0, 8s}, {5, 0, 10s}, {INT_MAX, 0, 10s}, {3, 0.5, 3s}, {9, 1, 5s},
  };
  for (const auto& [failures, jitter, want] : cases) {
    EXPECT_EQ((Backoff{1s, 10s}.after(failures, jitter)).count(), want.count()) << failures;
  }
}

}  // namespace
}  // namespace gpushare

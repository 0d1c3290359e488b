#include "common/work_clock.h"

#include <gtest/gtest.h>

#include <thread>

namespace gpushare {
namespace {

TEST(WorkClock, CountsWorkAndNoStandstill) {
  const std::chrono::milliseconds standstill{600};
  const WorkClock idle;
  std::this_thread::sleep_for(standstill);
  EXPECT_LT(idle.elapsed(), standstill);

  const Instant start = instant_now();
  const WorkClock busy;
  const std::chrono::milliseconds work{20};
  while (busy.elapsed() < work) ASSERT_LT(instant_now() - start, std::chrono::minutes{1});
  EXPECT_GE(instant_now() - start, work);
}

}  // namespace
}  // namespace gpushare

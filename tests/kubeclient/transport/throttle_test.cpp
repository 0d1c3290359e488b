#include "kubeclient/transport/throttle.h"

#include <gmock/gmock.h>

#include <vector>

namespace gpushare::kube {
namespace {

using namespace std::chrono_literals;

constexpr Instant kStart{1h};

int starts_by(Throttle& throttle, Instant from, Instant until) {
  int starts = 0;
  for (; throttle.next_start() <= until && starts < 10'000; ++starts)
    throttle.started(std::max(from, throttle.next_start()));
  return starts;
}

TEST(Throttle, HasNoRateLimitUnlessAsked) {
  Throttle throttle(64, {});
  EXPECT_EQ(starts_by(throttle, kStart, kStart), 10'000);
}

TEST(Throttle, AllowsABurstAndThenTheRateAndSavesUpOneBurstOnly) {
  Throttle throttle(64, {.per_second = 50, .burst = 7});
  EXPECT_EQ(starts_by(throttle, kStart, kStart), 7);
  EXPECT_EQ(starts_by(throttle, kStart, kStart + 2s), 100);
  EXPECT_EQ(starts_by(throttle, kStart + 1h, kStart + 1h), 7);
}

TEST(Throttle, HalvesTheWindowOnceForEachPauseDownToOne) {
  Throttle throttle(16, {});
  std::vector<std::size_t> windows;
  for (Instant now = kStart; windows.size() < 5; now = throttle.next_start()) {
    throttle.throttled(3s, now);
    throttle.succeeded(now + 1ms);
    throttle.throttled({}, now + 2ms);
    EXPECT_EQ(throttle.next_start(), now + 3s);
    windows.push_back(throttle.window());
  }
  EXPECT_THAT(windows, testing::ElementsAre(8, 4, 2, 1, 1));
}

TEST(Throttle, WidensTheWindowEverySecondThatTheServerTakesCalls) {
  Throttle throttle(16, {});
  throttle.throttled({}, kStart);
  std::vector<std::size_t> windows;
  for (Instant now = kStart + 1s; windows.size() < 5; now += 1s) {
    for (int i = 0; i < 100; ++i) throttle.succeeded(now + i * 1ms);
    windows.push_back(throttle.window());
  }
  EXPECT_THAT(windows, testing::ElementsAre(8, 11, 14, 16, 16));
}

}  // namespace
}  // namespace gpushare::kube

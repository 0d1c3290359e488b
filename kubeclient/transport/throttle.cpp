#include "kubeclient/transport/throttle.h"

#include <algorithm>

#include "common/check.h"

namespace gpushare::kube {
namespace {

constexpr Duration kShortestPause = std::chrono::seconds{1};
// By time and not by answers: each step too far costs a pause, and answers come by the hundred.
constexpr Duration kGrowthInterval = std::chrono::seconds{1};

}  // namespace

Throttle::Throttle(std::size_t most_in_flight, RateLimit rate)
    : most_in_flight_(most_in_flight),
      window_(most_in_flight),
      spacing_(rate.per_second > 0 ? Duration(std::chrono::seconds{1}) / rate.per_second : Duration{}),
      rate_(spacing_ * (rate.burst - 1)) {
  GPUSHARE_CHECK(most_in_flight > 0 && rate.burst > 0);
}

Instant Throttle::next_start() const { return std::max(paused_until_, rate_.next_use()); }

void Throttle::started(Instant now) { rate_.spend(spacing_, now); }

void Throttle::succeeded(Instant now) {
  if (now < next_growth_) return;
  window_ = std::min(most_in_flight_, window_ + window_ / 4 + 1);
  next_growth_ = now + kGrowthInterval;
}

void Throttle::throttled(Duration retry_after, Instant now) {
  // What is refused during a pause was sent before it, and has been reckoned with.
  if (now >= paused_until_) window_ = std::max<std::size_t>(1, window_ / 2);
  paused_until_ = std::max(paused_until_, now + std::max(retry_after, kShortestPause));
  next_growth_ = paused_until_ + kGrowthInterval;
}

}  // namespace gpushare::kube

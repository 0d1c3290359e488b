#include "agent/core/guard.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

TEST(Guard, AdmitsWhatFitsBesideThoseThatCameBefore) {
  const SceneBuilder asks = SceneBuilder().listing(placed("asked", 6, 0));
  expect_verdicts({
      {"exact fit", asks.running(placed("other", 10, 0)), 6, "asked on GPU-0"},
      {"another card is full", asks.running(placed("other", 16, 1)), 6, "asked on GPU-0"},
      {"a later pod overfills", asks.queued(placed("other", 16, 0)), 6, "asked on GPU-0"},
      {"a later pod has no card", asks.queued(pod("other").share(16)), 6, "asked on GPU-0"},
      {"a finished pod", asks.queued(started(placed("other", 16, 0)).phase("Failed")), 6, "asked on GPU-0"},
      {"a cordon came after the bind", asks.cordoning(0), 6, "asked on GPU-0"},
  });
}

TEST(Guard, RefusesWhatMustNotStart) {
  const SceneBuilder asks = SceneBuilder().listing(placed("asked", 6, 0));
  constexpr std::string_view kOverfills =
      "refuse: pod default/asked: its 6 GiB would overfill card GPU-0, which has 5 of 16 free";
  expect_verdicts({
      {"one too many", asks.running(placed("other", 11, 0)), 6, kOverfills},
      {"a terminating pod holds on", asks.running(placed("other", 11, 0).terminating()), 6, kOverfills},
      {"a pod of Aliyun's", asks.running(pod("other").share(11).on("node", 0)), 6, kOverfills},
      {"a pod whose card is unknown", asks.running(pod("other").share(11)), 6, kOverfills},
      {"a served init container", asks.running(placed(pod("other").init(share_of(11)), 0)), 6, kOverfills},
      {"its first container, for its total",
       SceneBuilder().listing(placed(pod().share(9).app(share_of(8)), 0)), 9,
       "refuse: pod default/pod: its 17 GiB would overfill"},
      {"an unhealthy card", asks.unhealthy(0), 6, "refuse: pod default/asked: its card GPU-0 is unhealthy"},
      {"a card that has gone", SceneBuilder().listing(placed("asked", 6, 7)), 6,
       "refuse: pod default/asked: its card GPU-7 is not on this node"},
      {"a request that is not supported",
       SceneBuilder().listing(placed("asked", 6, 0).requests("nvidia.com/gpu", "1")), 6,
       "refuse: pod default/asked: a pod cannot have both"},
  });
}

TEST(Guard, WaitsToHearWhetherThePodInItsWayWasRejected) {
  const SceneBuilder asks = SceneBuilder().listing(placed("asked", 6, 0));
  expect_verdicts(
      {{"unreported", asks.listing(placed("other", 11, 0)), 6, "unsure: pod default/asked: its 6"}});
}

}  // namespace
}  // namespace gpushare::agent

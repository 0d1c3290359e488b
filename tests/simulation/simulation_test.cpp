// The real core against a simulated cluster. A seed fixes the workload, the mix of faults and their timing.
//
//   GPUSHARE_SEEDS=1-100000 simulation_test    other seeds than the usual ones
//   GPUSHARE_SEEDS=42 simulation_test          one seed, with a trace

#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>

#include "common/text.h"
#include "tests/simulation/controllers.h"
#include "tests/simulation/narration.h"
#include "tests/simulation/process.h"
#include "tests/simulation/workload.h"

namespace gpushare::simulation {
namespace {

constexpr const char* kUsualSeeds = "1-100";
constexpr int kStormsPerTrial = 12;
constexpr int kMostStepsPerStorm = 50'000;

// Most storms are short, since any later change can hide a wake-up that was missed.
class Trial {
 public:
  Trial(std::uint64_t seed, Tally& tally, bool tracing) : stage_(seed, tally, tracing) {
    if (!tracing) return;
    store_.world().for_each([this](const auto& object) { stage_.trace(narrate(Change{object})); });
    store_.watch(this, [this](const Change& change) { stage_.trace(narrate(change)); });
  }

  void storm_and_calm() {
    Duration delay{};
    for (int left = stage_.dice.one_of({1, 1, 2, 4, 8, 20}); left > 0; --left) {
      delay += stage_.up_to(stage_.dice.one_of<Duration>({0s, 10ms, 1s, 20s}));
      stage_.after(delay, this, [this] { disturb(); });
    }
    stage_.stormy = true;
    stage_.after(delay + stage_.up_to(1min), this, [this] { stage_.stormy = false; });

    for (int steps = 0; stage_.run_next(); ++steps)
      require(steps < kMostStepsPerStorm, "it never falls silent");
    check_at_rest(store_.world(), stage_);
    process_->check_for_leaks();
  }

 private:
  void disturb() {
    workload_.act();
    const Duration soon = stage_.up_to(stage_.dice.one_of<Duration>({30ms, 10s}));
    if (stage_.strikes("interruption")) stage_.after(soon, this, [this] { process_->interrupt_a_feed(); });
    if (stage_.strikes("restart"))
      stage_.after(soon, this, [this] { process_.emplace(stage_, store_, holds_); });
  }

  Stage stage_;
  Store store_;
  Controllers controllers_{stage_, store_};
  Workload workload_{stage_, store_};
  bool holds_ = stage_.dice.percent(50);
  std::optional<Process> process_{std::in_place, stage_, store_, holds_};
};

// A simulation in which nothing happens would pass.
void expect_all_to_have_occurred(Tally& tally) {
  for (const char* what :
       {// Faults.
        "late pods", "late nodes", "late persistentvolumeclaims", "late persistentvolumes", "relist",
        "resumed watch", "restart", "slow tick", "slow write", "refused write", "lost write", "lost reply",
        "write lands late", "kubelet rejection", "provisioner refusal", "slow volume", "slow hold",
        // Workload.
        "node comes or goes", "node edit", "pod edit", "foreign share", "foreign nomination", "gate",
        "budget", "protected pod", "shared claim", "affinity", "zone anti-affinity", "spread", "card model",
        "separate cards",
        // Outcomes.
        "pod bound", "several cards bound", "fine share bound", "whole card bound", "hold made",
        "pod rightly left waiting", "pod evicted", "nominee bound", "SchedulerError",
        "pre-made volume chosen", "pre-made volume bound", "provisioned volume bound",
        "event NodeRejectsPods", "event GPUOverfilled"}) {
    EXPECT_GT(tally[what], 0) << "never occurred: " << what;
  }
}

TEST(Simulation, KeepsEveryPromise) {
  const char* const chosen = std::getenv("GPUSHARE_SEEDS");
  const std::vector<std::string_view> range = split(chosen != nullptr ? chosen : kUsualSeeds, "-");
  const std::int64_t first = parse_integer(range.front()).value_or(-1);
  const std::int64_t last = parse_integer(range.back()).value_or(-1);
  ASSERT_TRUE(range.size() <= 2 && 0 <= first && first <= last)
      << "GPUSHARE_SEEDS is one seed, or FIRST-LAST";

  Tally tally;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    try {
      Trial trial(seed, tally, first == last);
      for (int storm = 0; storm < kStormsPerTrial; ++storm) trial.storm_and_calm();
    } catch (const BrokenPromise& broken) {
      ADD_FAILURE() << "GPUSHARE_SEEDS=" << seed << ": " << broken.what();
    }
  }
  if (chosen == nullptr) expect_all_to_have_occurred(tally);
  for (const auto& [what, count] : tally) RecordProperty(what, count);
}

}  // namespace
}  // namespace gpushare::simulation

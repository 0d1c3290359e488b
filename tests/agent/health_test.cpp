#include "agent/core/health.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

class TwoCards : public testing::Test {
 protected:
  static Instant at(int seconds) { return Instant(std::chrono::seconds(seconds)); }

  void SetUp() override { health.surveyed(both, at(0)); }

  std::vector<std::string> faults() const {
    std::vector<std::string> causes;
    for (const Gpu& each : health.gpus()) causes.push_back(each.fault);
    return causes;
  }

  const std::vector<Gpu> both = {gpu(0), gpu(1)};
  Health health{std::chrono::seconds(60)};
};

TEST_F(TwoCards, AnApplicationsXidIsNoFault) {
  for (const std::uint64_t number : {13, 31, 43, 45, 68, 109}) health.raised({"GPU-0", number}, at(1));
  EXPECT_THAT(faults(), testing::ElementsAre("", ""));
}

TEST_F(TwoCards, AFatalXidLastsUntilTheCardHasBeenQuiet) {
  health.raised({"GPU-1", 48}, at(1));
  health.raised({"GPU-1", 63}, at(30));
  health.surveyed(both, at(89));
  EXPECT_THAT(faults(), testing::ElementsAre("", "the driver raised XID 48"));
  health.surveyed(both, at(90));
  EXPECT_THAT(faults(), testing::ElementsAre("", ""));
}

TEST_F(TwoCards, AnXidOfNoKnownCardIsEveryCards) {
  health.raised({"", 79}, at(1));
  EXPECT_THAT(faults(), testing::Each("the driver raised XID 79 and named no card"));
}

TEST_F(TwoCards, ALostCardStaysKnownAndDoesNotRecoverWhileItIsLost) {
  health.surveyed({gpu(1)}, at(1));
  health.surveyed({gpu(1)}, at(1000));
  health.surveyed(both, at(1001));
  EXPECT_THAT(faults(), testing::ElementsAre("it does not answer the driver", ""));
  health.surveyed(both, at(1060));
  EXPECT_THAT(faults(), testing::ElementsAre("", ""));
}

TEST_F(TwoCards, OnlyAHardwareXidThatNamesItsCardIsAHardwareFault) {
  health.raised({"GPU-0", 69}, at(1));
  health.raised({"", 79}, at(1));
  health.raised({"GPU-1", 79}, at(1));
  health.surveyed({}, at(60));
  EXPECT_THAT(health.with_hardware_faults(), testing::ElementsAre("GPU-1"));
  health.surveyed({}, at(61));
  EXPECT_THAT(health.with_hardware_faults(), testing::IsEmpty());
}

TEST_F(TwoCards, ACardCanBeBlamedBeforeItIsSeen) {
  health.blame("GPU-2", "earlier", at(1));
  health.surveyed({gpu(0), gpu(1), gpu(2)}, at(2));
  EXPECT_THAT(faults(), testing::ElementsAre("", "", "earlier"));
}

}  // namespace
}  // namespace gpushare::agent

// When etcd is restored from a backup, a pod that was bound or gone is waiting again, under the same UID.

#include "tests/scheduler/rig.h"

namespace gpushare::test {
namespace {

using scheduler::WriteOutcome;

TEST(RestoredPods, DoNotStandInTheirOwnWay) {
  Rig rig({node().cards(1, 16), pod().share(10).on("node", 0)});
  rig.step(scheduler::Listed{kube::Kind::kPod, {pod().share(10)}});
  EXPECT_EQ(rig.run(), "bind pod to node/0");
}

TEST(RestoredPods, KeepTheirReservationThroughTheRefusalOfAnOlderBind) {
  Rig rig({node().cards(1, 16), pod("a").share(10), pod("b").share(10)});
  EXPECT_EQ(rig.run(), "bind a to node/0");
  rig.remove(pod("a"));
  rig.change(pod("a").share(10).priority(1));
  EXPECT_EQ(rig.run(), "bind a to node/0");
  rig.step(scheduler::BindAnswered{"uid-a", WriteOutcome::kOutdated});
  EXPECT_EQ(rig.run(), "");
}

TEST(RestoredPods, SurviveTheAnswersToTheStatusOfBothTheirLives) {
  Rig rig({pod()});
  rig.applies_status = false;
  rig.run();
  rig.remove(pod());
  rig.change(pod());
  rig.run();
  for (int answers = 0; answers < 2; ++answers)
    rig.step(scheduler::ConditionAnswered{"uid-pod", WriteOutcome::kUnknown});
  rig.run(1min);
  EXPECT_EQ(rig.statuses_of("pod").size(), 3U);
}

}  // namespace
}  // namespace gpushare::test

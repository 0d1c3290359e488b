#include "tests/scheduler/rig.h"

namespace gpushare::test {
namespace {

Rig with_holds(const Objects& cluster) {
  scheduler::Settings settings = Rig::defaults();
  settings.holds = true;
  return Rig(cluster, settings);
}

TEST(HoldWaits, AShareIsBoundOnceEachOfItsCardsIsHeld) {
  Rig rig = with_holds({node().serves({{}, {}}), pod("a").share(2).over_cards(2), pod("b").share(1)});
  rig.change(hold("node", 0));
  EXPECT_EQ(rig.run(1s), "");
  rig.change(hold("node", 0).started());
  EXPECT_EQ(rig.run(1s), "bind b to node/0");
  rig.change(hold("node", 1).started());
  EXPECT_EQ(rig.run(1s), "bind a to node/0/1");
  EXPECT_EQ(rig.says("a"), "");
}

TEST(HoldWaits, NeedNoWaitWhereThereWillBeNoHold) {
  const PodBuilder tolerant = pod().share(1).spec("tolerations", R"([{"operator": "Exists"}])");
  EXPECT_EQ(with_holds({node().inventory({16}), tolerant}).run(), "bind pod to node/0");
  EXPECT_EQ(with_holds({node().serves({{}}).cordoned(), tolerant}).run(), "bind pod to node/0");
  const NodeBuilder going = node().serves({{}}).taint("ToBeDeletedByClusterAutoscaler", "1", "NoSchedule");
  EXPECT_EQ(with_holds({going, tolerant}).run(), "bind pod to node/0");
  EXPECT_EQ(Rig({node().serves({{}}), tolerant}).run(), "bind pod to node/0");
}

TEST(HoldWaits, AWholeCardIsBoundOnceItsHoldHasGone) {
  Rig rig = with_holds({node().serves({{}}), hold("node", 0).started().terminating(), pod().whole()});
  EXPECT_EQ(rig.run(1s), "");
  rig.remove(hold("node", 0));
  EXPECT_EQ(rig.run(), "bind pod to node/0");
}

TEST(HoldWaits, AShareThatLosesItsCardTakesAnotherWithNoAlarm) {
  Rig rig = with_holds({node().serves({{}, {}}), pod().share(1)});
  EXPECT_EQ(rig.run(1s), "");
  rig.change(pod("rival").scheduler("default-scheduler").whole().on_cards("node", {0}));
  EXPECT_EQ(rig.run(), "");
  rig.change(hold("node", 1).started());
  EXPECT_EQ(rig.run(), "bind pod to node/1");
  EXPECT_EQ(rig.events(), "");
}

TEST(HoldWaits, AHoldThatNeverStartsSendsThePodElsewhere) {
  Rig rig = with_holds({node("a").serves({{}}), node("b").serves({{}}), hold("b", 0).started(),
                        pod().share(1).annotation("gpushare.dev/policy", "spread")});
  EXPECT_EQ(rig.run(29s), "");
  EXPECT_EQ(rig.run(1s), "");
  EXPECT_EQ(rig.says("pod"),
            "SchedulerError: timed out waiting for the hold pods of its cards on node a: see their events");
  EXPECT_EQ(rig.run(5s), "bind pod to b/0");
}

TEST(HoldWaits, AWaitingShareGivesWayWithoutAnEviction) {
  Rig rig = with_holds({node().serves({{}}), pod("low").share(10)});
  EXPECT_EQ(rig.run(1s), "");
  rig.change(pod("urgent").share(10).priority(10));
  EXPECT_EQ(rig.run(1s), "");
  rig.change(hold("node", 0).started());
  EXPECT_EQ(rig.run(1s), "bind urgent to node/0");
}

TEST(HoldWaits, APodOrNodeThatGoesEndsTheWait) {
  const NodeBuilder only = node().serves({{}});
  Rig rig = with_holds({only, pod("a").share(1), pod("b").share(1)});
  EXPECT_EQ(rig.run(1s), "");
  rig.remove(pod("a"));
  rig.remove(only);
  EXPECT_EQ(rig.run(1h), "");
  EXPECT_EQ(rig.says("b"), "Unschedulable: no nodes available to schedule pods");
}

}  // namespace
}  // namespace gpushare::test

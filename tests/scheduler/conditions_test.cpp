#include "tests/scheduler/rig.h"

namespace gpushare::test {
namespace {

using scheduler::ConditionAnswered;
using scheduler::WriteOutcome;

constexpr const char* kNoNodes = "Unschedulable: no nodes available to schedule pods";

PodBuilder saying_no_nodes() {
  return pod().with("/status/conditions/-", R"({"type": "PodScheduled", "status": "False",
      "reason": "Unschedulable", "message": "no nodes available to schedule pods"})");
}

TEST(Conditions, AreWrittenOnceForEachMessageAndKeptUpToDate) {
  const PodBuilder tenant = pod("tenant").share(2).on("node", 0);
  Rig rig({node().cards(1, 16), pod("large").share(10).on("node", 0), tenant, pod().share(8)});
  rig.run(1h);
  rig.change(node().cards(1, 16).offers("cpu", "9"));
  rig.run(1h);
  EXPECT_EQ(rig.statuses_of("pod").size(), 1U);
  EXPECT_TRUE(rig.says("pod").starts_with("Unschedulable: 0/1 nodes are available: ")) << rig.says("pod");

  rig.remove(tenant);
  rig.run(1h);
  EXPECT_NE(rig.says("pod").find("the largest free share is 6"), std::string::npos) << rig.says("pod");
  EXPECT_EQ(rig.failure_events(), 2);
}

TEST(Conditions, AreNotWrittenAgainAfterARestart) {
  Rig rig({saying_no_nodes()});
  rig.run(1h);
  EXPECT_EQ(rig.says("pod"), "");
}

TEST(Conditions, AreRetriedAfterAPauseWithoutASecondEvent) {
  for (const WriteOutcome failure : {WriteOutcome::kRefused, WriteOutcome::kUnknown}) {
    Rig rig({pod()});
    rig.applies_status = false;
    rig.run(1h);
    rig.step(ConditionAnswered{"uid-pod", failure});
    rig.run();
    EXPECT_EQ(rig.statuses_of("pod").size(), 1U);
    rig.run(1h);
    EXPECT_EQ(rig.statuses_of("pod"), (std::vector<std::string>{kNoNodes, kNoNodes}));
    EXPECT_EQ(rig.failure_events(), 1);
  }
}

TEST(Conditions, WaitForTheNewerPodAfterAConflict) {
  Rig rig({pod()});
  rig.applies_status = false;
  rig.run();
  rig.step(ConditionAnswered{"uid-pod", WriteOutcome::kOutdated});
  rig.run(1h);
  EXPECT_EQ(rig.statuses_of("pod").size(), 1U);
  rig.change(pod().version(2));
  rig.run();
  EXPECT_EQ(rig.statuses_of("pod").size(), 2U);
}

TEST(Conditions, ArePutRightWhenAnOlderWriteLandsLate) {
  Rig rig({node().cordoned(), saying_no_nodes()});
  rig.applies_status = false;
  rig.run();
  rig.remove(node());
  rig.run(1h);
  rig.step(ConditionAnswered{"uid-pod", WriteOutcome::kUnknown});
  rig.run(1h);
  rig.change(
      saying_no_nodes().version(2).with_text("/status/conditions/0/message", "0/1 nodes are available"));
  rig.run();
  EXPECT_EQ(rig.says("pod"), kNoNodes);
}

TEST(Conditions, NeverHoldUpABind) {
  Objects cluster = {node(), pod("last").priority(-1)};
  for (char name = 'a'; name <= 'z'; ++name) cluster.emplace_back(pod({name}).cpu("99"));
  Rig rig(cluster);
  rig.applies_status = false;
  EXPECT_EQ(rig.run(), "bind last to node");
  EXPECT_LT(rig.failure_events(), 26) << "only a few are in flight";
}

}  // namespace
}  // namespace gpushare::test

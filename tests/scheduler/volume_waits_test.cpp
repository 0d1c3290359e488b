#include "tests/scheduler/rig.h"
#include "tests/support/storage.h"

namespace gpushare::test {
namespace {

using scheduler::VolumeAnswered;
using scheduler::WriteOutcome;

PodBuilder model() { return pod("model").share(10).mounts("data"); }

ObjectBuilder selected_for(const char* host) {
  return claim("data").version(2).annotation("volume.kubernetes.io/selected-node", host);
}

// "model" holds the card of node "a" while its volume is provisioned.
struct Provisioning : Rig {
  Provisioning() : Rig({node("a").cards(1, 16), storage_class(), claim("data"), model()}) {
    EXPECT_EQ(run(), "provision data on a");
  }

  void finish() {
    change(bound_claim("data", "pv").version(3));
    EXPECT_EQ(run(), "") << "the volume is yet to be heard of";
    change(volume("pv"));
  }
};

TEST(VolumeWait, HoldsItsCardAndHoldsUpNobodyElse) {
  Provisioning rig;
  rig.step(VolumeAnswered{rig.last_choice()});
  rig.change(selected_for("a"));
  rig.change(pod("large").share(10));
  rig.change(pod("small").share(6));
  EXPECT_EQ(rig.run(1min), "bind small to a/0");
  EXPECT_NE(rig.says("model").find("until its claims are bound"), std::string::npos) << rig.says("model");
  EXPECT_FALSE(rig.says("model").starts_with("Unschedulable")) << "the autoscaler would add a node";
  rig.finish();
  EXPECT_EQ(rig.run(), "bind model to a/0");
}

TEST(VolumeWait, JudgesThePodAgainAtItsEnd) {
  Provisioning rig;
  rig.change(node("a").cards(1, 16).cordoned());
  rig.finish();
  EXPECT_EQ(rig.run(1h), "");
  EXPECT_NE(rig.says("model").find("unschedulable"), std::string::npos) << rig.says("model");
}

TEST(VolumeWait, GivesUpItsCardAfterTheTimeLimit) {
  Provisioning rig;
  rig.change(selected_for("a"));
  rig.change(pod("large").share(10));
  EXPECT_EQ(rig.run(599s), "");
  EXPECT_EQ(rig.run(1s), "bind large to a/0");
}

TEST(VolumeWait, TriesAnotherNodeWhenTheChoiceIsUndone) {
  const std::pair<const char*, void (*)(Rig&)> setbacks[] = {
      {"the provisioner refuses", [](Rig& rig) { rig.change(claim("data").version(3)); }},
      {"the write fails",
       [](Rig& rig) {
         rig.step(VolumeAnswered{rig.last_choice(), WriteOutcome::kRefused});
       }},
      {"the node goes, and the provisioner sees it",
       [](Rig& rig) {
         rig.remove(node("a"));
         rig.change(claim("data").version(3));
       }},
  };
  for (const auto& [name, befall] : setbacks) {
    Provisioning rig;
    rig.change(node("b").cards(1, 16));
    befall(rig);
    EXPECT_EQ(rig.run(1min), "provision data on b") << name;
  }
}

TEST(VolumeWait, OutlastsAListThatPredatesItsWrite) {
  Provisioning rig;
  rig.step(scheduler::Listed{kube::Kind::kClaim, {claim("data")}});
  EXPECT_EQ(rig.run(1min), "");
}

TEST(VolumeWait, YieldsToAHigherPriorityWithoutBeingEvicted) {
  Provisioning rig;
  rig.change(pod("urgent").share(10).priority(1));
  EXPECT_EQ(rig.run(1min), "bind urgent to a/0");
}

TEST(VolumeWait, GivesEachClaimTheSmallestVolumeThatIsStillFree) {
  Rig rig({node(), storage_class().with_text("/provisioner", "kubernetes.io/no-provisioner"),
           volume("large").spec("capacity/storage", R"("9Gi")"), volume("small"), claim("1"), claim("2"),
           claim("3"), pod("a").mounts("1"), pod("sharing").mounts("1"), pod("b").mounts("2"),
           pod("c").mounts("3")});
  EXPECT_EQ(rig.run(1min), "give small to 1; give large to 2");
  EXPECT_NE(rig.says("c").find("didn't find available persistent volumes"), std::string::npos)
      << rig.says("c");
}

}  // namespace
}  // namespace gpushare::test

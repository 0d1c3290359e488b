#include "tests/scheduler/rig.h"

namespace gpushare::test {
namespace {

using enum scheduler::WriteOutcome;

// The pod has been sent to the first of two cards.
struct BindUnderWay : Rig {
  BindUnderWay() : Rig({node().cards(2, 16), pod().share(4)}) { EXPECT_EQ(run(), "bind pod to node/0"); }

  void answer(scheduler::WriteOutcome outcome) { step(scheduler::BindAnswered{"uid-pod", outcome}); }

  kube::Ref<kube::Pod> as_sent() const {
    auto bound = std::make_shared<kube::Pod>(*pod().share(4).on("node").build());
    bound->meta.annotations = last_bind().annotations;
    return bound;
  }
};

bool raises_alarm(Rig& rig) { return rig.events().find("ForeignBind pod") != std::string::npos; }

TEST(ForeignBinds, AreToldByTheAnswersToOursWheneverTheLastOneComes) {
  const kube::Object same = BindUnderWay().as_sent();
  const kube::Object other_card = pod().share(4).on_cards("node", {1});
  const kube::Object other_node = pod().share(4).on("elsewhere", 0);
  const struct {
    std::string_view name;
    std::vector<scheduler::WriteOutcome> answers;
    kube::Object seen;
    bool foreign;
  } cases[] = {
      {"ours", {kApplied}, same, false},
      {"ours, whose record was edited since", {kApplied}, other_card, false},
      {"ours, at the second try", {kRefused, kApplied}, same, false},
      {"ours, whose reply was lost", {kUnknown}, same, false},
      {"ours, whose repeat met it", {kUnknown, kOutdated}, same, false},
      {"a rival with the same choice", {kOutdated}, same, true},
      {"the same, while ours are refused", {kRefused, kRefused}, same, true},
      {"a rival with another card", {kUnknown}, other_card, true},
      {"a rival with another node", {kUnknown, kOutdated}, other_node, true},
  };
  for (const auto& [name, answers, seen, foreign] : cases) {
    for (const bool watch_is_first : {false, true}) {
      BindUnderWay rig;
      for (std::size_t i = 0; i + 1 < answers.size(); ++i) {
        rig.answer(answers[i]);
        ASSERT_EQ(rig.run(1min), "bind pod to node/0") << name;
      }
      if (watch_is_first) rig.change(seen);
      rig.answer(answers.back());
      rig.step(scheduler::Listed{kube::Kind::kPod, {seen}});
      EXPECT_EQ(raises_alarm(rig), foreign) << name << ", watch first: " << watch_is_first;
      rig.change(seen);
      EXPECT_FALSE(raises_alarm(rig)) << name << ", again";
    }
  }
}

TEST(ForeignBinds, IncludeThatOfAPodForWhichWeHadNoRoom) {
  Rig rig({node().cards(1, 16), pod().share(17)});
  EXPECT_EQ(rig.run(), "");
  rig.change(pod().share(17).on("node", 0));
  EXPECT_TRUE(raises_alarm(rig));
}

TEST(ForeignBinds, IncludeThatOfAPodWhichIsGoneBeforeOurAnswer) {
  BindUnderWay rig;
  rig.change(rig.as_sent());
  rig.remove(rig.as_sent());
  rig.answer(kOutdated);
  EXPECT_TRUE(raises_alarm(rig));
}

TEST(ForeignBinds, AreNotSeenInAPodThatWasDeletedUnderOurBind) {
  BindUnderWay rig;
  rig.remove(pod());
  rig.answer(kOutdated);
  rig.change(pod().uid("successor").on("node"));
  EXPECT_EQ(rig.events(), "");
}

TEST(ForeignBinds, AreNotSeenInPodsThatNeverWaitedForUs) {
  Rig rig({node().cards(1, 16), pod("earlier").share(4).on("node", 0)});
  rig.change(pod("pinned").on("node"));
  rig.change(hold("node", 0));
  rig.change(pod("theirs").scheduler("default-scheduler"));
  rig.change(pod("theirs").scheduler("default-scheduler").on("node"));
  EXPECT_EQ(rig.events(), "");
}

}  // namespace
}  // namespace gpushare::test

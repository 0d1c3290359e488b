#include <gtest/gtest.h>

#include <algorithm>

#include "scheduler/core/core.h"
#include "scheduler/core/decide.h"
#include "tests/support/objects.h"

namespace gpushare::test {
namespace {

using History = std::vector<std::pair<PodBuilder, int>>;

Objects pods_of(const History& history) {
  Objects pods;
  for (const auto& [kind, count] : history) {
    for (int i = 0; i < count; ++i) pods.push_back(kind.uid(fmt::format("earlier-{}", pods.size())));
  }
  return pods;
}

std::string place_of(const PodBuilder& given, const scheduler::ClusterView& view, std::string_view policy) {
  const auto placement = std::get<scheduler::Placement>(
      decide(view, scheduler::PodInfo(given.build()), {.policy = *make_policy(policy)}));
  return placement.node->name() +
         (placement.cards.empty() ? "" : fmt::format("/{}", placement.cards[0].index));
}

TEST(Priced, LeavesWhatThePodsToComeCanUse) {
  const Objects two_gaps = {node().inventory({16, 16}), pod("a").share(10).on("node", 0),
                            pod("b").share(8).on("node", 1)};
  const NodeBuilder pooled = node("a").inventory({16}).label("pool", "a");
  const PodBuilder two = pod().share(2);
  const struct {
    const char* name;
    Objects cluster;
    History history;
    PodBuilder given;
    const char* priced;
    const char* binpack;
  } cases[] = {
      {"a gap that they fill", two_gaps, {{pod().share(6), 60}}, two, "node/1", "node/0"},
      {"with little history it is binpack", two_gaps, {{pod().share(6), 40}}, two, "node/0", "node/0"},
      {"stand-ins are no history",
       two_gaps,
       {{pod().share(6).label("gpushare.dev/role", "stand-in"), 60}},
       two,
       "node/0",
       "node/0"},
      {"the CPU beside free cards",
       {node("a").inventory({16}), node("b").inventory({16}).offers("cpu", "64")},
       {{pod().share(4).cpu("2"), 60}},
       pod().share(4).cpu("7"),
       "b/0",
       "a/0"},
      {"a large card",
       {node("a").inventory({80}), node("b").inventory({16}), pod("big").share(70).on("a", 0),
        pod("small").share(4).on("b", 0), node("c").inventory({80}), pod("half").share(40).on("c", 0)},
       {{pod().share(4), 40}, {pod().share(40), 20}},
       pod().share(12),
       "b/0",
       "b/0"},
      {"a node that they select",
       {pooled, node("b").inventory({16})},
       {{pod().share(4), 30}, {pod().share(4).spec("nodeSelector", R"({"pool": "a"})"), 30}},
       pod().share(4),
       "b/0",
       "a/0"},
      {"the node that is left to those that tolerate no taint",
       {pooled, node("b").inventory({16}).taint("spot", "", "NoSchedule")},
       {{pod().share(4), 30}, {pod().share(4).spec("tolerations", R"([{"operator": "Exists"}])"), 30}},
       pod().share(4).spec("tolerations", R"([{"operator": "Exists"}])"),
       "b/0",
       "a/0"},
      {"the whole cards of another plugin, together",
       {node("a").offers("nvidia.com/gpu", "4"), node("b").offers("nvidia.com/gpu", "5")},
       {{pod().requests("nvidia.com/gpu", "4"), 60}},
       pod().requests("nvidia.com/gpu", "1"),
       "b",
       "a"},
  };
  for (const auto& [name, cluster, history, given, priced, binpack] : cases) {
    scheduler::ClusterView view;
    for (const kube::Object& object : cluster) view.put(object);
    for (const kube::Object& object : pods_of(history)) view.put(object);
    EXPECT_EQ(place_of(given, view, "priced"), priced) << name;
    EXPECT_EQ(place_of(given, view, "binpack"), binpack) << name;
  }
}

TEST(Priced, ANodeWithOnlyItsDaemonsIsEmpty) {
  scheduler::ClusterView view;
  view.put(node("a").inventory({16}));
  view.put(node("b").inventory({16}));
  view.put(pod("daemon").on("a").with("/metadata/ownerReferences",
                                      R"([{"kind": "DaemonSet", "name": "logs", "controller": true}])"));
  view.put(pod("web").on("b"));
  for (const kube::Object& object : pods_of({{pod().share(4), 60}})) view.put(object);
  EXPECT_EQ(place_of(pod().share(4), view, "priced"), "b/0");
}

TEST(Mix, IsTheNewestPodsOfAListInAnyOrderAndHoweverOftenSeen) {
  const auto made = [](int second) {
    kube::Pod made = *pod().share(second < 100 ? 1 : 2).on("node").build();
    made.meta.uid = std::to_string(second);
    made.meta.created = WallTime(std::chrono::seconds(second));
    return std::make_shared<const kube::Pod>(std::move(made));
  };
  scheduler::Listed listed{.kind = kube::Kind::kPod};
  for (int i = 0; i < 2100; ++i) listed.objects.emplace_back(made(i * 11 % 2100));
  scheduler::Core core({.policy = *make_policy("priced")});
  core.step(listed, {});
  core.step(listed, {});

  const std::vector<const Demand*> requests = core.view().mix().requests();
  EXPECT_EQ(requests.size(), 2000);
  for (const Demand* request : requests) ASSERT_EQ(request->gpu->per_card, kGiB * 2);
}

TEST(Mix, AnAbsurdPodWeighsNoMoreThanACardAndAnInvalidOneNothing) {
  scheduler::ClusterView view;
  view.put(node().inventory({16}));
  const PodBuilder choosy = pod().spec("nodeSelector", R"({"pool": "a"})");
  for (const kube::Object& object : pods_of({{pod().share(4), 96},
                                             {choosy.share(15000), 1},
                                             {choosy.requests("aliyun.com/gpu-mem", "4Gi"), 1}}))
    view.put(object);
  const Survey survey = view.mix().survey(view.nodes());
  EXPECT_EQ(survey.requests.size(), 97);
  ASSERT_EQ(survey.reaches.size(), 2);
  EXPECT_DOUBLE_EQ(std::ranges::min(survey.reaches, {}, &Survey::Reach::part_of_mix).part_of_mix, 16.0 / 400);
}

TEST(Mix, AnEditThatMakesAPodInvalidLeavesItsReach) {
  scheduler::ClusterView view;
  view.put(node().inventory({16}));
  const PodBuilder running = pod().share(4).on("node", 0);
  view.put(running);
  view.put(running.annotation("gpushare.dev/policy", "nonsense").version(2));
  const Survey survey = view.mix().survey(view.nodes());
  ASSERT_EQ(survey.reaches.size(), 1U);
  EXPECT_EQ(survey.reaches[0].nodes.size(), 1U);
}

TEST(Mix, KeepsPodsThatWaitOrHaveGoneAndMeasuresTheTurnover) {
  scheduler::Core core({.policy = *make_policy("priced")});
  const auto turnover = [&] { return core.view().mix().survey({}).turnover; };
  EXPECT_EQ(turnover(), 1);
  for (const kube::Object& object : pods_of({{pod().share(4), 200}}))
    core.step(scheduler::ObjectChanged{object}, {});
  EXPECT_LT(turnover(), 0.1);
  for (const kube::Object& object : pods_of({{pod().share(4).on("node"), 200}})) {
    core.step(scheduler::ObjectChanged{object}, {});
    core.step(scheduler::ObjectDeleted{object}, {});
  }
  EXPECT_EQ(turnover(), 1);
  EXPECT_EQ(core.view().mix().size(), 200);
}

TEST(Mix, KeepsNoOutdatedVersionOfAPodAlive) {
  scheduler::ClusterView view;
  kube::Ref<kube::Pod> first = pod().share(4).on("node", 0).build();
  const std::weak_ptr<const kube::Pod> outdated = first;
  view.put(std::move(first));
  view.put(pod().share(4).on("node", 0).version(2));
  view.take_changes();
  EXPECT_EQ(view.mix().size(), 1U);
  EXPECT_TRUE(outdated.expired());
}

}  // namespace
}  // namespace gpushare::test

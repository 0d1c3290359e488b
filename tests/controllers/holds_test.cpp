#include <gtest/gtest.h>

#include "tests/controllers/workshop.h"

namespace gpushare::test {
namespace {

NodeBuilder two_cards() { return node().serves({{}, {}}); }
PodBuilder share_on(int card) { return pod(fmt::format("share-{}", card)).share(4).on_cards("node", {card}); }
PodBuilder our_hold(int card) { return hold("node", card).in("ours"); }

TEST(Holds, EqualTheSharedCards) {
  const NodeBuilder broken = two_cards().annotation(
      "gpushare.dev/inventory",
      R"({"version":1,"wholeCards":true,"gpus":[{"index":0,"uuid":"GPU-0","memoryMiB":16384,"healthy":false}]})");
  const struct {
    std::string_view name;
    Objects cluster;
    std::string_view want;
  } cases[] = {
      {"a bound share", {two_cards(), share_on(1)}, "create GPU-1"},
      {"a reserved one", {two_cards(), pod().fine("1500Mi")}, "create GPU-0"},
      {"a share of two cards", {two_cards(), pod().share(8).over_cards(2)}, "create GPU-0; create GPU-1"},
      {"one that terminates", {two_cards(), share_on(0).terminating(), our_hold(0)}, ""},
      {"a whole card", {two_cards(), pod().whole().on_cards("node", {0})}, ""},
      {"a node that serves no whole cards",
       {node().inventory({16}), share_on(0), our_hold(0)},
       "delete GPU-0"},
      {"no share", {two_cards(), our_hold(0)}, "delete GPU-0"},
      {"no node", {our_hold(0)}, "delete GPU-0"},
      {"a broken card", {broken, share_on(0), our_hold(0)}, "delete GPU-0"},
      {"a cordoned node keeps what it has",
       {two_cards().cordoned(), share_on(0), share_on(1), our_hold(0)},
       ""},
      {"a node that the autoscaler empties",
       {two_cards().taint("ToBeDeletedByClusterAutoscaler", "1", "NoSchedule"), share_on(0)},
       ""},
      {"the last hold is still leaving", {two_cards(), share_on(0), our_hold(0).terminating()}, ""},
      {"a failed hold",
       {two_cards(), share_on(0), our_hold(0).phase("Failed")},
       "delete GPU-0; create GPU-0"},
      {"two for a card",
       {two_cards(), share_on(0), our_hold(0), our_hold(0).uid("twin").with_text("/metadata/name", "twin")},
       "delete GPU-0"},
      {"another install's",
       {two_cards(), hold("node", 0).label("app.kubernetes.io/managed-by", "other")},
       ""},
  };
  for (const auto& [name, cluster, want] : cases)
    EXPECT_EQ(Workshop(cluster, Workshop::with_holds()).run(), want) << name;
}

TEST(Holds, ACardThatPassesFromOneShareToTheNextKeepsItsHold) {
  const PodBuilder first = pod("first").share(16).on_cards("node", {0});
  Workshop shop({node().serves({{}}), first, our_hold(0).started(), pod("next").share(16)},
                Workshop::with_holds());
  EXPECT_EQ(shop.run(), "");
  shop.remove(first);
  EXPECT_EQ(shop.run(), "");
}

TEST(Holds, OneThatKeepsFailingIsReplacedEverMoreSlowly) {
  Workshop shop({two_cards(), share_on(0)}, Workshop::with_holds());
  shop.run();
  std::vector<int> waits;
  for (int failures = 0; failures < 4; ++failures) {
    auto failed = std::make_shared<kube::Pod>(*shop.made().begin()->second);
    failed->status.edit().phase = kube::PodStatus::Phase::kFailed;
    shop.change(kube::Ref<kube::Pod>(failed));
    waits.push_back(0);
    while (shop.run(1s).empty()) ++waits.back();
  }
  EXPECT_EQ(waits, (std::vector{0, 1, 5, 11}));
}

TEST(Holds, NothingIsWrittenWhileTheViewIsStale) {
  Workshop shop({two_cards(), share_on(0)}, Workshop::with_holds());
  shop.step(scheduler::FeedChanged{kube::Kind::kPod, false});
  EXPECT_EQ(shop.run(1h), "");
  shop.step(scheduler::FeedChanged{kube::Kind::kPod, true});
  EXPECT_EQ(shop.run(1h), "create GPU-0");
}

TEST(Holds, ANewListShowsWhatWentUnseen) {
  Workshop shop({two_cards(), share_on(0), our_hold(0)}, Workshop::with_holds());
  EXPECT_EQ(shop.run(), "");
  shop.step(scheduler::Listed{kube::Kind::kPod, {share_on(0), our_hold(1).phase("Failed")}});
  EXPECT_EQ(shop.run(), "create GPU-0; delete GPU-1");
}

}  // namespace
}  // namespace gpushare::test

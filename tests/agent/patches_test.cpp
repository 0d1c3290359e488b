#include "agent/core/patches.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

TEST(Patches, PublishOnlyWhatTheNodeLacks) {
  const std::vector<Card> cards = cards_of({16, 16});
  const NodeBuilder published = node()
                                    .annotation("gpushare.dev/inventory", inventory_annotation(cards))
                                    .offers("aliyun.com/gpu-count", "2");
  EXPECT_FALSE(publishing_patch(*published.build(), cards));
  EXPECT_TRUE(publishing_patch(*published.build(), cards_of({16, 15})));
  EXPECT_TRUE(publishing_patch(*published.offers("aliyun.com/gpu-count", "0").build(), cards));
  EXPECT_TRUE(publishing_patch(*published.allocatable("aliyun.com/gpu-count", "1").build(), cards));
}

TEST(Patches, ReportOnlyWhatTheNodeDoesNotSay) {
  const NodeBuilder reported =
      node().annotation("gpushare.dev/agent", R"({"version":1,"driverVersion":"550.1"})");
  EXPECT_FALSE(reporting_patch(*reported.build(), {.driver_version = "550.1"}));
  EXPECT_EQ(
      reporting_patch(*reported.build(), {.driver_trouble = "lost"}),
      R"({"metadata":{"annotations":{"gpushare.dev/agent":"{\"version\":1,\"driverTrouble\":\"lost\"}"}}})");
}

TEST(Patches, WithdrawOnlyAnInventoryThatIsThere) {
  EXPECT_FALSE(withdrawing_patch(*node().build()));
  EXPECT_EQ(withdrawing_patch(*node().inventory({16}).build()),
            R"({"metadata":{"annotations":{"gpushare.dev/inventory":null}}})");
}

TEST(Patches, AnnotateOnlyTheVersionThatWasJudged) {
  EXPECT_EQ(annotating_patch(*pod().version(7).build(), {{"key", "value"}}),
            R"({"metadata":{"resourceVersion":"7","annotations":{"key":"value"}}})");
}

}  // namespace
}  // namespace gpushare::agent

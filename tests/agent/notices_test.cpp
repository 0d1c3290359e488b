#include "agent/core/notices.h"

#include "agent/core/stock.h"
#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

Standing standing_with(std::vector<Gpu> gpus, std::string driver_trouble = "") {
  std::vector<Card> cards = take_stock(gpus, {}, {}, {});
  return {.gpus = std::move(gpus), .driver_trouble = std::move(driver_trouble), .cards = std::move(cards)};
}

TEST(News, TellsOfEachChangeOnce) {
  Gpu broken = gpu(0);
  broken.fault = "why";
  const Standing well = standing_with({gpu(0)});
  const Standing ill = standing_with({broken});

  EXPECT_TRUE(news({}, well).empty());
  EXPECT_THAT(news(well, ill), testing::ElementsAre(Notice{"CardUnhealthy", "card GPU-0 is unhealthy: why"}));
  EXPECT_TRUE(news(ill, ill).empty());
  EXPECT_THAT(news(ill, well),
              testing::ElementsAre(Notice{"CardRecovered", "card GPU-0 is healthy again", false}));
}

TEST(News, TellsOfAnotherPluginsWholeCards) {
  const Standing beside{.other_roles = {{"nvidia.com/gpu", {Role::Kind::kStandingBy, "why"}}},
                        .held_both_ways = {"GPU-0"}};
  EXPECT_THAT(news({}, beside), testing::ElementsAre(Notice{"StandingBy", "why"},
                                                     testing::Field(&Notice::reason, "CardHeldBothWays")));
}

TEST(WhyNoCards, NamesTheCause) {
  EXPECT_EQ(why_no_cards(standing_with({gpu(0)}, "another card is lost")), "");
  EXPECT_EQ(why_no_cards(standing_with({}, "no driver")), "no driver");
  EXPECT_EQ(why_no_cards(standing_with({{.mig = true}})), "every card is in MIG mode");
  EXPECT_EQ(why_no_cards(standing_with({gpu(0, 0)})), "no card has a whole GiB left beside the reserve");
}

}  // namespace
}  // namespace gpushare::agent

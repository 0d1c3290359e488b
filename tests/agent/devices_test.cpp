#include "agent/core/devices.h"

#include "tests/agent/scenes.h"
#include "tests/support/dice.h"

namespace gpushare::agent {
namespace {

using namespace test;

using testing::ElementsAre;

TEST(DeviceId, HasAliyunsForm) {
  EXPECT_EQ((DeviceId{"GPU-a", 14}.text()), "GPU-a-_-14");
  EXPECT_EQ(DeviceId::parse("GPU-a-_-14"), (DeviceId{"GPU-a", 14}));
  for (const char* other : {"GPU-a", "GPU-a-_-", "GPU-a-_--1", "GPU-a-_-01", "GPU-a-_-+1", "GPU-a-_-x"}) {
    EXPECT_EQ(DeviceId::parse(other), std::nullopt) << other;
  }
}

TEST(DeviceId, WhateverIsReadIsWrittenBackTheSame) {
  Dice dice(1);
  int read = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string text = dice.damage("GPU-0a1b-_-123");
    const std::optional<DeviceId> id = DeviceId::parse(text);
    if (!id) continue;
    ++read;
    EXPECT_EQ(id->text(), text);
  }
  EXPECT_GT(read, 100);
}

TEST(OfferedDevices, AreOneForEachWholeGiBWithItsCardsHealth) {
  std::vector<Card> cards = cards_of({2, 1});
  cards[0].memory += MiB(1023);
  cards[1].healthy = false;
  EXPECT_THAT(offered_devices(cards, {}),
              ElementsAre(Device{"GPU-0-_-0", true}, Device{"GPU-0-_-1", true}, Device{"GPU-1-_-0", false}));
}

TEST(OfferedDevices, KeepAnIdThatIsInUse) {
  const Roster roster = {
      {.containers = {{"a", {"GPU-0-_-0", "GPU-0-_-14"}}, {"b", {"GPU-gone-_-3", "odd"}}}}};
  EXPECT_THAT(offered_devices(cards_of({1}), held_ids(roster)),
              ElementsAre(Device{"GPU-0-_-0", true}, Device{"GPU-0-_-14", true}));
}

TEST(PreferredIds, AreTheLowestOfThePodsOwnCard) {
  const std::vector<std::string> available = {"GPU-1-_-10", "GPU-0-_-0", "GPU-1-_-9", "GPU-1-_-2",
                                              "GPU-11-_-0"};
  EXPECT_THAT(preferred_ids({available, {}, 2}, "GPU-1"), ElementsAre("GPU-1-_-2", "GPU-1-_-9"));
  EXPECT_THAT(preferred_ids({available, {"GPU-1-_-2"}, 2}, "GPU-1"), ElementsAre("GPU-1-_-2", "GPU-1-_-9"));
  EXPECT_THAT(preferred_ids({available, {"GPU-0-_-0"}, 2}, "GPU-1"), ElementsAre("GPU-0-_-0", "GPU-1-_-2"));
  EXPECT_THAT(preferred_ids({available, {}, 2}, "GPU-0"), ElementsAre("GPU-0-_-0"));
}

}  // namespace
}  // namespace gpushare::agent

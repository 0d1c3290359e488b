#include "agent/core/duty.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

using Kind = Role::Kind;

TEST(Duty, ServesOnlyWhenNothingStandsInTheWay) {
  const struct {
    std::string_view name;
    Situation situation;
    Kind want;
    bool withdraws;
  } cases[] = {
      {"all is well", {.kubelet_listens = true}, Kind::kServing, false},
      {"no kubelet", {}, Kind::kWaiting, false},
      {"nothing known", {.uninformed = "why", .kubelet_listens = true}, Kind::kWaiting, false},
      {"no driver", {.no_cards = "why", .kubelet_listens = true}, Kind::kNoCards, false},
      {"MiB", {.wrong_unit = "why", .kubelet_listens = true}, Kind::kStandingBy, true},
      {"Aliyun", {.rival = "it", .rival_is_aliyun = true, .kubelet_listens = true}, Kind::kStandingBy, true},
      {"a copy, whose inventory it is", {.rival = "it", .kubelet_listens = true}, Kind::kStandingBy, false},
  };
  for (const auto& [name, situation, want, withdraws] : cases) {
    const Role role = Duty("resource").decide(situation, {});
    EXPECT_EQ(role.kind, want) << name;
    EXPECT_EQ(role.withdraw_inventory, withdraws) << name;
    EXPECT_EQ(role.reason.empty(), want == Kind::kServing) << name;
  }
}

TEST(Duty, GivesARivalTimeToRegisterAgain) {
  Duty duty("resource");
  const Instant seen;
  const Role beside = duty.decide({.rival = "it", .kubelet_listens = true}, seen);
  EXPECT_EQ(duty.decide({.kubelet_listens = true}, seen + kRivalGrace / 2), beside);
  EXPECT_EQ(duty.decide({.kubelet_listens = true}, seen + kRivalGrace).kind, Kind::kServing);
}

TEST(Duty, GivesUpTheOtherResourcesWhereAnotherPluginHandsOutShares) {
  const auto follower = [](const Situation& leaders, std::string rival = "") {
    Situation own = leaders;
    own.rival = std::move(rival);
    return Duty("follower").decide(following(Duty("leader").decide(leaders, {}), own), {}).kind;
  };
  EXPECT_EQ(follower({.kubelet_listens = true}), Kind::kServing);
  EXPECT_EQ(follower({.kubelet_listens = true}, "its own"), Kind::kStandingBy);
  EXPECT_EQ(follower({.rival = "it", .kubelet_listens = true}), Kind::kNoCards);
  EXPECT_EQ(follower({.wrong_unit = "why", .kubelet_listens = true}), Kind::kNoCards);
}

}  // namespace
}  // namespace gpushare::agent

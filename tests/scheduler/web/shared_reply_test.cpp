#include "scheduler/web/shared_reply.h"

#include <gtest/gtest.h>

namespace gpushare::scheduler::web {
namespace {

using namespace std::chrono_literals;

class SharedReplyTest : public testing::Test {
 protected:
  Result<SharedReply::Made> make() {
    now += work + wait;
    if (stuck) return fail("stuck");
    return SharedReply::Made{{200, std::to_string(++made)}, work};
  }

  void ask_without_pause_for(Duration duration) {
    for (const Instant end = now + duration; now < end; now += 1ms) ASSERT_EQ(shared().status, 200);
  }

  Instant now{1h};
  Duration work = 50ms;
  Duration wait{};
  bool stuck = false;
  int made = 0;
  SharedReply shared{[this] { return make(); }, [this] { return now; }};
};

TEST_F(SharedReplyTest, IsFreshForAFewClients) {
  for (int round = 1; round <= 30; ++round, now += 2s) {
    for (int client = 0; client < 3; ++client) shared();
    ASSERT_EQ(made, 3 * round);
  }
}

TEST_F(SharedReplyTest, TakesATenthOfTheTimeHoweverManyAsk) {
  ask_without_pause_for(100s);
  EXPECT_NEAR(made, 200, 5) << "10 s of work";
  EXPECT_EQ(&shared().body.text(), &shared().body.text()) << "the text is not copied";
}

TEST_F(SharedReplyTest, KeepsToThatWhenOneTakesSeconds) {
  work = 10s;
  ask_without_pause_for(250s);
  EXPECT_EQ(made, 3);
}

TEST_F(SharedReplyTest, WaitsForABusyLoopHalfOfTheTimeAtMost) {
  work = {};
  wait = 50ms;
  ask_without_pause_for(100s);
  EXPECT_NEAR(made, 1000, 25) << "50 s of waiting";
}

TEST_F(SharedReplyTest, IsSoonFreshAgainAfterAStall) {
  wait = 4s;
  shared();
  EXPECT_EQ(shared().body.text(), "2");
  work = 1h;
  shared();
  EXPECT_EQ(shared().body.text(), "4");
}

TEST_F(SharedReplyTest, KeepsNoFailure) {
  stuck = true;
  EXPECT_EQ(shared().status, 503);
  stuck = false;
  EXPECT_EQ(shared().body.text(), "1");
}

}  // namespace
}  // namespace gpushare::scheduler::web

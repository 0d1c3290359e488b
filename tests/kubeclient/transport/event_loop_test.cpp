#include "kubeclient/transport/event_loop.h"

#include <gmock/gmock.h>

#include <thread>

#include "tests/kubeclient/transport/support/waiting.h"

namespace gpushare::kube {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(EventLoop, RunsTimersInOrderAndSkipsCancelledOnes) {
  EventLoop loop;
  std::vector<std::string> ran;
  EventLoop::Timer cancelled;
  const auto first = loop.after(0ms, [&] {
    ran.emplace_back("first");
    cancelled.cancel();
  });
  cancelled = loop.after(0ms, [&] { ran.emplace_back("cancelled"); });
  {
    const auto dropped = loop.after(0ms, [&] { ran.emplace_back("dropped"); });
  }
  auto replaced = loop.after(0ms, [&] { ran.emplace_back("replaced"); });
  replaced = loop.after(5ms, [&] { ran.emplace_back("last"); });

  EXPECT_TRUE(first.pending());
  run_until(loop, [&] { return !replaced.pending(); });
  EXPECT_THAT(ran, ElementsAre("first", "last"));
}

TEST(EventLoop, ServesSocketsBetweenSlicesOfWork) {
  EventLoop loop;
  const Pipe pipe;
  std::string order;
  loop.watch_socket(pipe.read_end(), {.read = true}, [&](EventLoop::Readiness) { pipe.read_into(order); });
  EventLoop::Timer timer;
  const std::function<void()> slice = [&] {
    order += 'w';
    pipe.write_byte();
    timer = loop.after(
        0ms, order.size() < 5 ? slice : [&] { loop.stop(); });
  };
  loop.post(slice);
  loop.run();
  EXPECT_EQ(order, "w!w!w!");
}

TEST(EventLoop, RunsAllThatOtherThreadsPostInOrder) {
  constexpr int kPosts = 100'000;
  EventLoop loop;
  int next = 0;
  std::thread other([&] {
    for (int i = 0; i < kPosts; ++i) loop.post([&next, i] { next += next == i ? 1 : 0; });
    loop.stop();
  });
  loop.run();
  other.join();
  EXPECT_EQ(next, kPosts);
}

TEST(EventLoop, RunsTimersWhileItsSocketsRestAndServesThemAfterwards) {
  EventLoop loop;
  std::string order;
  loop.rest_sockets(std::chrono::hours(1));
  loop.post([&] { order += "posted"; });
  const EventLoop::Timer timer = loop.after({}, [&] {
    order += "timer, ";
    loop.rest_sockets(std::chrono::milliseconds(1));
    loop.stop();
  });
  loop.run();
  EXPECT_EQ(order, "timer, posted");
}

}  // namespace
}  // namespace gpushare::kube

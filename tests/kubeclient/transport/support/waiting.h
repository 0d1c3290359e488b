#pragma once

#include <functional>
#include <stdexcept>

#include "kubeclient/transport/event_loop.h"

namespace gpushare::kube {

// Runs the loop until `done`, and fails the test if that never comes.
inline void run_until(EventLoop& loop, const std::function<bool()>& done) {
  const Instant deadline = instant_now() + std::chrono::seconds{30};
  while (!done()) {
    if (instant_now() > deadline) throw std::runtime_error("waited in vain");
    const EventLoop::Timer look_again = loop.after(std::chrono::milliseconds{2}, [&] { loop.stop(); });
    loop.run();
  }
}

}  // namespace gpushare::kube

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "common/clock.h"
#include "kubeclient/transport/pipe.h"

namespace gpushare::kube {

// The one thread on which all calls, watches and timers run. It sleeps while nothing is due.
// Only post() and stop() may be called from other threads. The loop must outlive its users.
class EventLoop {
  using TimerKey = std::pair<Instant, std::uint64_t>;

 public:
  using Callback = std::function<void()>;

  // Cancels its callback when it is destroyed or assigned to, which that callback may do itself.
  class [[nodiscard]] Timer {
   public:
    Timer() = default;
    Timer(Timer&& other) noexcept;
    Timer& operator=(Timer&& other) noexcept;
    ~Timer() { cancel(); }

    // False from the moment that the callback starts.
    bool pending() const;
    void cancel();

   private:
    friend class EventLoop;
    Timer(EventLoop& loop, TimerKey key) : loop_(&loop), key_(std::move(key)) {}

    EventLoop* loop_ = nullptr;
    TimerKey key_;
  };

  struct Readiness {
    bool read = false;
    bool write = false;
  };

  // Runs until stop(), and may then be run again.
  void run();
  void stop();
  void post(Callback callback);

  // Even with no delay the callback waits for the next round of I/O, so work that is cut into
  // slices this way never starves the network.
  Timer after(Duration delay, Callback callback);

  // A socket that has failed or was closed is reported as ready for all that is wanted of it.
  void watch_socket(int socket, Readiness wanted, std::function<void(Readiness)> on_ready);
  void forget_socket(int socket);
  // Lets what arrives in the next moment gather, to be served in one go. Timers run meanwhile.
  void rest_sockets(Duration pause);

 private:
  struct SocketWatch {
    Readiness wanted;
    std::function<void(Readiness)> on_ready;
  };

  int milliseconds_to_next_timer() const;
  void sleep_while_sockets_rest() const;
  void serve_sockets();
  void run_posted();
  void run_timers_older_than(std::uint64_t serial);

  std::map<TimerKey, Callback> timers_;
  std::uint64_t next_serial_ = 0;
  std::map<int, SocketWatch> sockets_;
  Instant sockets_rest_until_;
  bool stopping_ = false;

  Pipe wake_;
  std::mutex posted_mutex_;
  std::vector<Callback> posted_;
};

}  // namespace gpushare::kube

#include "kubeclient/transport/event_loop.h"

#include <poll.h>

#include <algorithm>
#include <limits>
#include <string>
#include <thread>

namespace gpushare::kube {

EventLoop::Timer::Timer(Timer&& other) noexcept
    : loop_(std::exchange(other.loop_, nullptr)), key_(std::move(other.key_)) {}

EventLoop::Timer& EventLoop::Timer::operator=(Timer&& other) noexcept {
  cancel();
  loop_ = std::exchange(other.loop_, nullptr);
  key_ = other.key_;
  return *this;
}

bool EventLoop::Timer::pending() const { return loop_ != nullptr && loop_->timers_.contains(key_); }

void EventLoop::Timer::cancel() {
  // The callback is destroyed only once it has left the map, as it may own other timers.
  if (loop_ != nullptr) std::exchange(loop_, nullptr)->timers_.extract(key_);
}

void EventLoop::run() {
  while (!stopping_) {
    const std::uint64_t first_of_this_round = next_serial_;
    if (instant_now() < sockets_rest_until_) {
      sleep_while_sockets_rest();
    } else {
      serve_sockets();
    }
    run_timers_older_than(first_of_this_round);
  }
  stopping_ = false;
}

void EventLoop::stop() {
  post([this] { stopping_ = true; });
}

void EventLoop::post(Callback callback) {
  const std::lock_guard lock(posted_mutex_);
  // One byte for each batch, so the pipe cannot fill up.
  if (posted_.empty()) wake_.write_byte();
  posted_.push_back(std::move(callback));
}

EventLoop::Timer EventLoop::after(Duration delay, Callback callback) {
  const TimerKey key{instant_now() + delay, next_serial_++};
  timers_.emplace(key, std::move(callback));
  return {*this, key};
}

void EventLoop::watch_socket(int socket, Readiness wanted, std::function<void(Readiness)> on_ready) {
  sockets_[socket] = {wanted, std::move(on_ready)};
}

void EventLoop::forget_socket(int socket) { sockets_.erase(socket); }

void EventLoop::rest_sockets(Duration pause) { sockets_rest_until_ = instant_now() + pause; }

int EventLoop::milliseconds_to_next_timer() const {
  if (timers_.empty()) return -1;
  const Instant due = timers_.begin()->first.first;
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(due - instant_now());
  return static_cast<int>(std::clamp<std::int64_t>(wait.count(), 0, std::numeric_limits<int>::max()));
}

void EventLoop::sleep_while_sockets_rest() const {
  std::this_thread::sleep_until(
      timers_.empty() ? sockets_rest_until_ : std::min(sockets_rest_until_, timers_.begin()->first.first));
}

// The sockets are few, as writes share one over HTTP/2, so the portable poll() is as good as epoll.
void EventLoop::serve_sockets() {
  std::vector<pollfd> polled{{.fd = wake_.read_end(), .events = POLLIN}};
  for (const auto& [socket, watch] : sockets_) {
    const int events = (watch.wanted.read ? POLLIN : 0) | (watch.wanted.write ? POLLOUT : 0);
    polled.push_back({.fd = socket, .events = static_cast<short>(events)});
  }
  if (::poll(polled.data(), polled.size(), milliseconds_to_next_timer()) <= 0) return;

  for (const pollfd& entry : polled) {
    const auto found = sockets_.find(entry.fd);
    if (entry.revents == 0 || found == sockets_.end()) continue;
    const SocketWatch watch = found->second;  // A copy: the callback may forget its socket.
    const bool failed = (entry.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0;
    watch.on_ready(failed ? watch.wanted
                          : Readiness{(entry.revents & POLLIN) != 0, (entry.revents & POLLOUT) != 0});
  }
  if (polled.front().revents != 0) run_posted();
}

void EventLoop::run_posted() {
  std::vector<Callback> batch;
  {
    const std::lock_guard lock(posted_mutex_);
    std::string wake_bytes;
    wake_.read_into(wake_bytes);
    batch.swap(posted_);
  }
  for (const Callback& callback : batch) callback();
}

void EventLoop::run_timers_older_than(std::uint64_t serial) {
  const Instant now = instant_now();
  while (!timers_.empty()) {
    const auto [due, timer_serial] = timers_.begin()->first;
    if (due > now || timer_serial >= serial) return;
    timers_.extract(timers_.begin()).mapped()();
  }
}

}  // namespace gpushare::kube

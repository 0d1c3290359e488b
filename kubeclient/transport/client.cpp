#include "kubeclient/transport/client.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kubeclient/transport/call.h"

namespace gpushare::kube {

struct Client::Flight {
  Job job;
  std::unique_ptr<Call> call;
};

Client::Client(EventLoop& loop, ClusterConfig config, ClientOptions options)
    : loop_(loop),
      config_(std::move(config)),
      options_(std::move(options)),
      authenticator_(std::make_unique<Authenticator>(loop_, config_)),
      channel_(open_channel()),
      throttle_(options_.max_in_flight, options_.rate_limit),
      background_throttle_(std::max<std::size_t>(1, options_.max_in_flight / 2), {}) {}

Client::~Client() = default;

std::unique_ptr<Channel> Client::open_channel() {
  return std::make_unique<Channel>(loop_, config_, options_, *authenticator_);
}

void Client::send(Request request, Callback on_response) {
  std::deque<Job>& queue = queue_of(request.priority);
  queue.push_back({.request = std::move(request), .on_response = std::move(on_response)});
  launch_waiting();
}

std::size_t Client::waiting(Priority priority) const {
  return queues_.at(static_cast<std::size_t>(priority)).size();
}

std::size_t Client::in_flight() const { return flights_.size(); }

std::deque<Client::Job>& Client::queue_of(Priority priority) {
  return queues_.at(static_cast<std::size_t>(priority));
}

void Client::launch_waiting() {
  while (const std::optional<Priority> priority = next_in_line()) {
    const Instant now = instant_now();
    const Instant start = std::max(throttle_.next_start(), throttle_for(*priority).next_start());
    if (now < start) {
      pause_ = loop_.after(start - now, [this] { launch_waiting(); });
      return;
    }
    launch_first_of(*priority, now);
  }
}

// Background calls take up none of the window, or one that hangs could fill a narrow one.
std::optional<Priority> Client::next_in_line() const {
  if (flights_.size() >= options_.max_in_flight || flights_.size() - background_in_flight_ >= window())
    return std::nullopt;
  if (waiting(Priority::Urgent) > 0) return Priority::Urgent;
  if (waiting(Priority::Normal) > 0) return Priority::Normal;
  if (waiting(Priority::Background) > 0 && background_in_flight_ < room_for_background())
    return Priority::Background;
  return std::nullopt;
}

// Background calls only trickle while others need the server, and leave room for those when they hang.
std::size_t Client::room_for_background() const {
  const bool others_in_flight = flights_.size() > background_in_flight_;
  return others_in_flight ? 1 : std::min(window(), background_throttle_.window());
}

Throttle& Client::throttle_for(Priority priority) {
  return priority == Priority::Background ? background_throttle_ : throttle_;
}

void Client::launch_first_of(Priority priority, Instant now) {
  std::deque<Job>& queue = queue_of(priority);
  if (priority == Priority::Background) ++background_in_flight_;
  if (!queue.front().request.withdrawn()) throttle_.started(now);
  const auto flight = flights_.insert(flights_.end(), {.job = std::move(queue.front())});
  queue.pop_front();
  flight->call = std::make_unique<Call>(
      *channel_, flight->job.request, Timeouts{.whole = options_.request_timeout},
      Call::Handlers{.on_end = [this, flight](Response response) { land(flight, std::move(response)); }});
}

void Client::land(std::list<Flight>::iterator flight, Response response) {
  Job job = std::move(flight->job);
  flights_.erase(flight);
  if (job.request.priority == Priority::Background) --background_in_flight_;
  if (response.ok()) {
    const Instant now = instant_now();
    throttle_.succeeded(now);
    if (job.request.priority == Priority::Background) background_throttle_.succeeded(now);
  }

  if (prepare_retry(job, response)) {
    std::deque<Job>& queue = queue_of(job.request.priority);
    queue.push_front(std::move(job));
  } else {
    job.on_response(std::move(response));
  }
  launch_waiting();
}

bool Client::prepare_retry(Job& job, const Response& response) {
  if (response.code == 401) return authenticator_->renewable() && !std::exchange(job.was_unauthorized, true);
  if (response.code != 429 || !job.request.retry_when_throttled) return false;
  throttle_for(job.request.priority).throttled(response.retry_after, instant_now());
  return ++job.times_throttled <= options_.max_throttled_retries;
}

}  // namespace gpushare::kube

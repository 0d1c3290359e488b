#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "common/clock.h"
#include "kubeclient/transport/channel.h"

namespace gpushare::kube {

// Each counts from when the call has its credentials.
struct Timeouts {
  static constexpr Duration kNone = std::chrono::hours{24 * 365};

  Duration first_byte = kNone;  // This and the next are for streamed calls.
  Duration next_byte = kNone;
  Duration whole = kNone;
};

// One try of one request, from waiting for credentials to its Response. Destroying it cancels it.
class Call {
 public:
  // Neither is called from within the constructor.
  struct Handlers {
    // If set, the body of a success is streamed to it, beginning when the headers are in and so
    // perhaps with no bytes. It returns false to end the call.
    std::function<bool(std::string_view bytes)> on_bytes;
    // May destroy the call.
    std::function<void(Response)> on_end;
  };

  // `request` must outlive the call.
  Call(Channel& channel, const Request& request, Timeouts timeouts, Handlers handlers);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

 private:
  void start(const Result<SharedCredentials>& credentials);
  void end_unsent(Response response);
  void set_deadline(Duration silence);
  void deliver_news();
  void end(Response response);
  void leave_session();

  Channel& channel_;
  const Request& request_;
  Timeouts timeouts_;
  Handlers handlers_;
  Instant started_;
  Authenticator::Ticket ticket_;
  std::shared_ptr<Session> session_;
  std::unique_ptr<Transfer> transfer_;
  EventLoop::Timer deadline_;
  EventLoop::Timer news_;
};

}  // namespace gpushare::kube

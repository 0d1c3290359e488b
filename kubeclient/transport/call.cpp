#include "kubeclient/transport/call.h"

#include <algorithm>
#include <utility>

namespace gpushare::kube {

Call::Call(Channel& channel, const Request& request, Timeouts timeouts, Handlers handlers)
    : channel_(channel), request_(request), timeouts_(timeouts), handlers_(std::move(handlers)) {
  ticket_ = channel_.authenticator().get([this](const Result<SharedCredentials>& got) { start(got); });
}

Call::~Call() { leave_session(); }

void Call::start(const Result<SharedCredentials>& credentials) {
  if (request_.withdrawn()) return end_unsent({.outcome = Outcome::Withdrawn});
  if (!credentials) return end_unsent({.outcome = Outcome::NotSent, .message = credentials.error().message});
  session_ = channel_.session_for(*credentials);
  transfer_ = channel_.take_transfer(*session_);
  transfer_->prepare(request_, handlers_.on_bytes != nullptr, [this] {
    if (transfer_->finished()) deadline_.cancel();
    if (!news_.pending()) news_ = channel_.loop().after({}, [this] { deliver_news(); });
  });
  session_->pool.add(*transfer_);
  started_ = instant_now();
  set_deadline(timeouts_.first_byte);
}

void Call::end_unsent(Response response) {
  news_ = channel_.loop().after({}, [this, response = std::move(response)] { end(response); });
}

void Call::set_deadline(Duration silence) {
  const Duration left = timeouts_.whole - (instant_now() - started_);
  const std::chrono::duration<double> limit = silence < left ? silence : timeouts_.whole;
  deadline_ = channel_.loop().after(std::min(silence, left), [this, limit] {
    session_->suspect = true;
    end(transfer_->unanswered(fmt::format("timed out after {:g} s", limit.count())));
  });
}

void Call::deliver_news() {
  bool wanted = true;
  if (handlers_.on_bytes && transfer_->succeeding()) wanted = handlers_.on_bytes(transfer_->take_body());
  if (wanted && !transfer_->finished()) {
    set_deadline(timeouts_.next_byte);
    return;
  }
  if (transfer_->failed()) session_->suspect = true;
  end(transfer_->take_response());
}

void Call::end(Response response) {
  if (response.code == 401) channel_.authenticator().rejected(session_->credentials);
  if (is_failure(request_, response)) channel_.report_failure(request_.method, response.code);
  leave_session();
  std::exchange(handlers_.on_end, nullptr)(std::move(response));
}

void Call::leave_session() {
  if (!session_) return;
  session_->pool.remove(*transfer_);
  // Only now: removing a transfer can still bring news of it.
  news_.cancel();
  deadline_.cancel();
  session_->idle.push_back(std::move(transfer_));
  session_.reset();
}

}  // namespace gpushare::kube

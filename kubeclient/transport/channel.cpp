#include "kubeclient/transport/channel.h"

#include <string>
#include <utility>

#include "common/text.h"

namespace gpushare::kube {

std::shared_ptr<Session> Channel::session_for(const SharedCredentials& credentials) {
  if (!session_ || session_->suspect || session_->credentials != credentials) {
    session_ = std::make_shared<Session>(loop_, credentials);
  }
  return session_;
}

std::unique_ptr<Transfer> Channel::take_transfer(Session& session) const {
  if (session.idle.empty()) {
    std::vector<std::string> headers = config_.user.impersonation_headers;
    headers.push_back("User-Agent: " + printable(options_.user_agent));
    return std::make_unique<Transfer>(config_.server, *session.credentials, std::move(headers));
  }
  std::unique_ptr<Transfer> transfer = std::move(session.idle.back());
  session.idle.pop_back();
  return transfer;
}

void Channel::report_failure(Method method, int code) const {
  if (options_.on_failure) options_.on_failure(method_name(method), code);
}

}  // namespace gpushare::kube

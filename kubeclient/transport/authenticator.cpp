#include "kubeclient/transport/authenticator.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "kubeclient/transport/credentials.h"

namespace gpushare::kube {
namespace {

constexpr std::chrono::seconds kRereadFilesAfter{50};
constexpr std::chrono::microseconds kRenewBeforeExpiry = std::chrono::minutes{1};
// Bounds the processes that a failing plugin, or a server that refuses all it prints, can cause.
constexpr std::chrono::seconds kPluginRest{1};

}  // namespace

Authenticator::Authenticator(EventLoop& loop, const ClusterConfig& config, std::function<WallTime()> now)
    : loop_(loop),
      config_(config),
      now_(std::move(now)),
      current_(std::make_shared<Credentials>(config.user.credentials)),
      renew_at_(config.user.exec ? WallTime::min() : now_() + kRereadFilesAfter),
      expires_at_(config.user.exec ? WallTime::min() : WallTime::max()) {}

Authenticator::~Authenticator() {
  *abandoned_ = true;
  if (plugin_thread_.joinable()) plugin_thread_.join();
}

Authenticator::Ticket Authenticator::get(Callback callback) {
  const WallTime now = now_();
  if (now >= renew_at_) config_.user.exec ? schedule_plugin() : reread_files();
  if (now < expires_at_) {
    callback(current_);
    return nullptr;
  }
  Ticket ticket = std::make_shared<Callback>(std::move(callback));
  waiting_.push_back(ticket);
  return ticket;
}

void Authenticator::rejected(const SharedCredentials& credentials) {
  if (credentials != current_) return;
  renew_at_ = WallTime::min();
  if (config_.user.exec) expires_at_ = WallTime::min();
}

bool Authenticator::renewable() const {
  const User& user = config_.user;
  return user.exec || !user.files.token.empty() || !user.files.certificate.empty();
}

void Authenticator::reread_files() {
  renew_at_ = now_() + kRereadFilesAfter;
  // A file that is being replaced can be missing or empty for a moment; the old credentials then serve.
  if (const Result<Credentials> fresh = reread_credentials(*current_, config_.user.files)) adopt(*fresh);
}

void Authenticator::schedule_plugin() {
  if (plugin_thread_.joinable() || run_timer_.pending()) return;
  run_timer_ = loop_.after(std::max(Duration{}, next_run_ - instant_now()), [this] { start_plugin(); });
}

void Authenticator::start_plugin() {
  plugin_thread_ = std::thread([this] {
    Result<ExecCredential> output = run_exec_plugin(*config_.user.exec, config_.server, *abandoned_);
    loop_.post([this, abandoned = abandoned_, output = std::move(output)] {
      if (!*abandoned) plugin_finished(output);
    });
  });
}

void Authenticator::plugin_finished(const Result<ExecCredential>& output) {
  plugin_thread_.join();
  next_run_ = instant_now() + kPluginRest;
  const WallTime now = now_();
  if (output) {
    adopt(output->credentials);
    expires_at_ = output->expires.value_or(WallTime::max());
  } else if (waiting_.empty()) {
    spdlog::warn("cannot renew the credentials ahead of their expiry: {}", output.error().message);
  }
  // A plugin with a cache prints the same token until that is nearly over: ask again at half of what is left.
  renew_at_ =
      expires_at_ > now ? expires_at_ - std::min(kRenewBeforeExpiry, (expires_at_ - now) / 2) : expires_at_;

  const Result<SharedCredentials> result = output ? Result<SharedCredentials>(current_) : output.error();
  for (const std::weak_ptr<Callback>& waiter : std::exchange(waiting_, {})) {
    if (const Ticket callback = waiter.lock()) (*callback)(result);
  }
}

void Authenticator::adopt(const Credentials& credentials) {
  if (credentials != *current_) current_ = std::make_shared<Credentials>(credentials);
}

}  // namespace gpushare::kube

#include "agent/app/registration.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/kubelet/sockets.h"

namespace gpushare::agent {

void Registration::notice_hang_up() {
  if (plugin_ && !plugin_->connected()) plugin_.reset();
}

void Registration::hear_of(const std::vector<ListedDevice>& allocatable) {
  kubelet_has_devices_ = std::ranges::count(allocatable, resource(), &ListedDevice::resource) > 0;
  times_overlooked_ = offers_healthy_ && !kubelet_has_devices_ ? times_overlooked_ + 1 : 0;
}

Role Registration::decide(Situation situation, Instant now) {
  const auto is_open = [](std::string_view socket) { return listens(plugin_path(socket)); };
  if (in_office_) situation.uninformed.clear();
  if (std::ranges::any_of(office_.rival_sockets, is_open)) {
    situation.rival = office_.rival;
    situation.rival_is_aliyun = office_.rival_is_aliyun;
  } else if (!plugin_ && is_open(office_.endpoint.socket)) {
    situation.rival = "another copy of this agent";
  } else if (!in_office_ && !plugin_ && situation.uninformed.empty() && kubelet_has_devices_) {
    situation.rival = "another device plugin";
  }
  return duty_.decide(situation, now);
}

Result<> Registration::serve(std::vector<Device> devices) {
  const bool offers_healthy = std::ranges::any_of(devices, &Device::healthy);
  if (offers_healthy != std::exchange(offers_healthy_, offers_healthy)) times_overlooked_ = 0;
  // When a plugin that registered after us leaves, the kubelet drops the resource but keeps our stream.
  if (!in_office_ || times_overlooked_ >= 2) plugin_.reset();
  if (plugin_) {
    plugin_->offer(std::move(devices));
    return {};
  }

  const std::size_t count = devices.size();
  Result<std::unique_ptr<Plugin>> started =
      Plugin::start(office_.endpoint, std::move(devices), handler_, on_hang_up_);
  if (!started) return started.error();
  plugin_ = *std::move(started);
  in_office_ = true;
  times_overlooked_ = 0;
  metrics_.count_registration();
  spdlog::info("registered with the kubelet, and offered it {} of {}", count, resource());
  return {};
}

// An open stream stays open, in silence: the kubelet would take its end for the end of the newer plugin.
void Registration::stand_by() { in_office_ = false; }

void Registration::resign() {
  if (!std::exchange(in_office_, false)) return;
  plugin_.reset();
  kubelet_has_devices_ = false;  // They were ours.
}

}  // namespace gpushare::agent

#include "agent/app/registration.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/kubelet/pod_resources.h"
#include "agent/kubelet/sockets.h"

namespace gpushare::agent {
namespace {

constexpr std::chrono::seconds kConsultationInOffice{5};
constexpr std::chrono::milliseconds kConsultationOutOfOffice{500};

}  // namespace

void Registration::describe(Situation& situation, Instant now) {
  if (plugin_ && !plugin_->connected()) plugin_.reset();
  situation.kubelet_listens = plugin_ || listens(plugin_path(kKubeletSocket));

  // A restarted kubelet fails pods unless their plugin is back in a fraction of a second: no questions then.
  const bool resuming = in_office_ && !plugin_;
  const bool overdue = !in_office_ && !consulted_ && situation.kubelet_listens;
  if (!resuming && (overdue || now >= next_consultation_)) consulted_ = consult_kubelet(now);
  if (!in_office_ && !consulted_) situation.uninformed = consulted_.error().message;

  if (listens(plugin_path(kAliyunSocket))) {
    situation.rival = "Aliyun's device plugin";
    situation.rival_is_aliyun = true;
  } else if (!plugin_ && listens(plugin_path(kOwnSocket))) {
    situation.rival = "another copy of this agent";
  } else if (!in_office_ && !plugin_ && consulted_ && kubelet_has_devices_) {
    situation.rival = "another device plugin";
  }
}

Result<> Registration::serve(std::vector<Device> devices, Instant now) {
  const bool offers_healthy = std::ranges::any_of(devices, &Device::healthy);
  if (offers_healthy != std::exchange(offers_healthy_, offers_healthy)) times_overlooked_ = 0;
  // When a plugin that registered after us leaves, the kubelet drops the resource but keeps our stream.
  if (!in_office_ || times_overlooked_ >= 2) plugin_.reset();
  if (plugin_) {
    plugin_->offer(std::move(devices));
    return {};
  }

  const std::size_t count = devices.size();
  Result<std::unique_ptr<Plugin>> started = Plugin::start(std::move(devices), handler_, on_hang_up_);
  if (!started) return started.error();
  plugin_ = *std::move(started);
  in_office_ = true;
  times_overlooked_ = 0;
  next_consultation_ = now + kConsultationInOffice;
  metrics_.count_registration();
  spdlog::info("registered with the kubelet, and offered it {} GiB", count);
  return {};
}

// An open stream stays open, in silence: the kubelet would take its end for the end of the newer plugin.
void Registration::stand_by() { in_office_ = false; }

void Registration::resign() {
  if (!std::exchange(in_office_, false)) return;
  plugin_.reset();
  kubelet_has_devices_ = false;  // They were ours.
}

Result<> Registration::consult_kubelet(Instant now) {
  next_consultation_ = now + (in_office_ ? Duration(kConsultationInOffice) : kConsultationOutOfOffice);
  const Result<Roster> roster = read_roster();
  if (!roster) return roster.error();
  held_ = held_ids(*roster);

  const Result<bool> has_devices = kubelet_has_devices();
  if (!has_devices) return has_devices.error();
  kubelet_has_devices_ = *has_devices;
  times_overlooked_ = offers_healthy_ && !*has_devices ? times_overlooked_ + 1 : 0;
  return {};
}

}  // namespace gpushare::agent

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agent/app/metrics.h"
#include "agent/core/duty.h"
#include "agent/kubelet/plugin.h"

namespace gpushare::agent {

// The agent's place among the kubelet's device plugins, through restarts and rivals. Use it on one thread.
class Registration {
 public:
  Registration(Plugin::Handler& handler, Metrics& metrics, std::function<void()> on_hang_up)
      : handler_(handler), metrics_(metrics), on_hang_up_(std::move(on_hang_up)) {}

  // Fills in what concerns the kubelet and other plugins.
  void describe(Situation& situation, Instant now);

  // Registers if need be.
  Result<> serve(std::vector<Device> devices, Instant now);
  void stand_by();
  void resign();

  // As the kubelet last listed them.
  const std::vector<DeviceId>& held() const { return held_; }

 private:
  Result<> consult_kubelet(Instant now);

  Plugin::Handler& handler_;
  Metrics& metrics_;
  std::function<void()> on_hang_up_;

  std::unique_ptr<Plugin> plugin_;
  // From a registration until another plugin's. A restart of the kubelet does not end it.
  bool in_office_ = false;
  bool offers_healthy_ = false;

  Instant next_consultation_;
  Result<> consulted_ = fail("the kubelet has not been asked yet");
  std::vector<DeviceId> held_;
  bool kubelet_has_devices_ = false;
  int times_overlooked_ = 0;
};

}  // namespace gpushare::agent

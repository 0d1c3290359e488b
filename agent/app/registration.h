#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "agent/app/metrics.h"
#include "agent/core/duty.h"
#include "agent/kubelet/plugin.h"

namespace gpushare::agent {

// A resource that the agent can serve, and the other plugin that is known to serve it too.
struct Office {
  Endpoint endpoint;
  std::string_view rival;
  std::vector<std::string_view> rival_sockets;
  bool rival_is_aliyun = false;
};

// The agent's place as the plugin of one resource, through restarts and rivals. Use it on one thread.
class Registration {
 public:
  Registration(Office office, Plugin::Handler& handler, Metrics& metrics, std::function<void()> on_hang_up)
      : office_(std::move(office)),
        handler_(handler),
        metrics_(metrics),
        on_hang_up_(std::move(on_hang_up)) {}

  std::string_view resource() const { return office_.endpoint.resource; }
  // From a registration until another plugin's. A restart of the kubelet does not end it.
  bool in_office() const { return in_office_; }
  bool connected() const { return plugin_ != nullptr; }
  void notice_hang_up();

  // What the kubelet says that any plugin offers it.
  void hear_of(const std::vector<ListedDevice>& allocatable);
  // It adds the rivals to the situation.
  Role decide(Situation situation, Instant now);

  // Registers if need be.
  Result<> serve(std::vector<Device> devices);
  void stand_by();
  void resign();

 private:
  const Office office_;
  Plugin::Handler& handler_;
  Metrics& metrics_;
  std::function<void()> on_hang_up_;

  Duty duty_{resource()};
  std::unique_ptr<Plugin> plugin_;
  bool in_office_ = false;
  bool offers_healthy_ = false;
  bool kubelet_has_devices_ = false;
  int times_overlooked_ = 0;
};

}  // namespace gpushare::agent

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agent/core/devices.h"
#include "agent/core/grant.h"
#include "agent/kubelet/sockets.h"
#include "common/result.h"

namespace gpushare::agent {

// One registration with the kubelet: the socket, the gRPC server behind it, and the stream of devices.
// The kubelet never reopens a stream, so once that has ended, destroy this and start another.
class Plugin {
 public:
  // True once the kubelet no longer waits for the answer.
  using Abandoned = std::function<bool()>;

  // Called on gRPC's threads. An error makes the kubelet reject the pod.
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual Result<std::vector<std::string>> prefer(const Choice& choice, const Abandoned& abandoned) = 0;
    virtual Result<Grant> allocate(const Choice& made, const Abandoned& abandoned) = 0;
  };

  // `on_hang_up` is called on one of gRPC's threads when the stream ends.
  static Result<std::unique_ptr<Plugin>> start(Endpoint endpoint, std::vector<Device> devices,
                                               Handler& handler, std::function<void()> on_hang_up);
  virtual ~Plugin() = default;

  // The kubelet hears only of a list that differs from the last.
  virtual void offer(std::vector<Device> devices) = 0;

  // False once the stream has ended or the socket's file is gone.
  virtual bool connected() const = 0;
};

}  // namespace gpushare::agent

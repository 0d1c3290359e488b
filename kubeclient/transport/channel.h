#pragma once

#include <memory>
#include <vector>

#include "kubeclient/transport/authenticator.h"
#include "kubeclient/transport/client.h"
#include "kubeclient/transport/connection_pool.h"

namespace gpushare::kube {

// The connections made with one set of credentials, and the idle handles that are set up for them.
// The calls that use a session keep it alive.
struct Session {
  Session(EventLoop& loop, SharedCredentials shown) : credentials(std::move(shown)), pool(loop) {}

  SharedCredentials credentials;
  ConnectionPool pool;
  std::vector<std::unique_ptr<Transfer>> idle;
  // A call failed. libcurl would go on using a connection that has silently died, and cannot be told
  // to drop one, so the whole pool is left behind.
  bool suspect = false;
};

// A way to the API server that shares no connection with any other.
class Channel {
 public:
  Channel(EventLoop& loop, const ClusterConfig& config, const ClientOptions& options,
          Authenticator& authenticator)
      : loop_(loop), config_(config), options_(options), authenticator_(authenticator) {}

  EventLoop& loop() const { return loop_; }
  Authenticator& authenticator() const { return authenticator_; }

  std::shared_ptr<Session> session_for(const SharedCredentials& credentials);
  std::unique_ptr<Transfer> take_transfer(Session& session) const;
  void report_failure(Method method, int code) const;

 private:
  EventLoop& loop_;
  const ClusterConfig& config_;
  const ClientOptions& options_;
  Authenticator& authenticator_;
  std::shared_ptr<Session> session_;
};

}  // namespace gpushare::kube

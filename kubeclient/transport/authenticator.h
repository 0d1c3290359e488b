#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "common/clock.h"
#include "kubeclient/transport/cluster_config.h"
#include "kubeclient/transport/event_loop.h"
#include "kubeclient/transport/exec_plugin.h"

namespace gpushare::kube {

// The same pointer for as long as the credentials stay the same.
using SharedCredentials = std::shared_ptr<const Credentials>;

// Keeps credentials fresh: reads rotated files again, and runs the exec plugin on a thread of its own.
class Authenticator {
 public:
  using Callback = std::function<void(const Result<SharedCredentials>&)>;
  // Dropping it cancels the callback.
  using Ticket = std::shared_ptr<Callback>;

  // `config` must outlive the authenticator.
  Authenticator(EventLoop& loop, const ClusterConfig& config, std::function<WallTime()> now = wall_now);
  Authenticator(const Authenticator&) = delete;
  Authenticator& operator=(const Authenticator&) = delete;
  ~Authenticator();

  // Calls back at once, unless the exec plugin has to be waited for.
  [[nodiscard]] Ticket get(Callback callback);

  // The server answered 401 to these.
  void rejected(const SharedCredentials& credentials);
  bool renewable() const;

 private:
  void reread_files();
  void schedule_plugin();
  void start_plugin();
  void plugin_finished(const Result<ExecCredential>& output);
  void adopt(const Credentials& credentials);

  EventLoop& loop_;
  const ClusterConfig& config_;
  std::function<WallTime()> now_;

  SharedCredentials current_;
  WallTime renew_at_;
  WallTime expires_at_;

  std::vector<std::weak_ptr<Callback>> waiting_;
  Instant next_run_;
  EventLoop::Timer run_timer_;
  std::thread plugin_thread_;
  // Tells the thread, and what it has posted, that this object is gone.
  std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace gpushare::kube

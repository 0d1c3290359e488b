#pragma once

#include <list>
#include <set>
#include <string>

#include "kubeclient/transport/client.h"
#include "scheduler/app/feed.h"
#include "scheduler/app/metrics.h"
#include "scheduler/app/options.h"
#include "scheduler/app/template_feed.h"
#include "scheduler/app/writer.h"
#include "scheduler/controllers/controllers.h"
#include "scheduler/core/core.h"

namespace gpushare::scheduler {

// Joins the core and the controllers to the API server and the clock. All of it runs on the loop's thread.
class Shell {
 public:
  Shell(kube::EventLoop& loop, kube::ClusterConfig cluster, const Options& options, Metrics& metrics);

  // Decides no more, lets the writes under way finish, and then stops the loop.
  void shut_down();

  const Core& core() const { return core_; }
  const Controllers& controllers() const { return controllers_; }
  // Empty when ready.
  std::string why_not_ready() const;

 private:
  void follow(const std::optional<TemplateName>& name, void (Controllers::*set)(kube::Ref<PodTemplate>),
              const Options& options);
  void deliver(const Input& input);
  void step(const Input& input);
  void tick();
  void tick_controllers();
  void set_timer();
  void log_readiness();
  void stop_when_done(Instant since);

  kube::EventLoop& loop_;
  Metrics& metrics_;
  Core core_;
  Controllers controllers_;
  kube::Client client_;
  Writer writer_;
  std::list<Feed> feeds_;
  std::list<TemplateFeed> template_feeds_;
  kube::EventLoop::Timer timer_;
  Instant timer_due_ = kNever;
  std::set<std::string> logged_troubles_;
  bool stopping_ = false;
};

}  // namespace gpushare::scheduler

#pragma once

#include <atomic>
#include <string>

#include "agent/app/admissions.h"
#include "agent/app/alarm.h"
#include "agent/app/card_monitor.h"
#include "agent/app/cluster.h"
#include "agent/app/publisher.h"
#include "agent/app/registry.h"
#include "agent/app/usage_watch.h"

namespace gpushare::agent {

// Round after round, brings the kubelet and the Node object in line with the cards.
class Agent {
 public:
  Agent(const Options& options, kube::ClusterConfig config);

  // Until the descriptor turns readable.
  void run(int termination);

  // These three may be called on any thread. The first two are empty when all is well.
  std::string why_not_alive() const;
  std::string why_not_ready() const { return not_ready_.copy(); }
  std::string render_metrics() const { return metrics_.render(standing_.copy()) + usage_.render_metrics(); }

 private:
  // Returns how soon the next round is due.
  Duration round(Instant now);
  void inherit_faults(const kube::Node& node);
  Standing take_standing(const kube::Node& node, const std::vector<kube::Pod>& pods,
                         const CardMonitor::Reading& reading) const;
  Result<> act(const kube::Node& node, const std::vector<kube::Pod>& pods, const Standing& standing,
               Instant now);
  void record_handovers(const std::vector<kube::Pod>& pods, const std::vector<Card>& cards);
  void set_readiness(const Result<>& readiness);

  const Options& options_;
  Alarm alarm_;
  Metrics metrics_;
  Guarded<Standing> standing_;
  Guarded<std::string> not_ready_{"the agent is starting"};
  std::atomic<Instant> last_round_ = instant_now();
  bool inherited_faults_ = false;

  CardMonitor monitor_;
  Cluster cluster_;
  Publisher publisher_;
  UsageWatch usage_;
  Admissions admissions_;
  Registry registry_;  // Last, so that calls in flight end while all that they use is still there.
};

}  // namespace gpushare::agent

#pragma once

#include <bitset>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/conditions.h"
#include "scheduler/core/decide.h"
#include "scheduler/core/effects.h"
#include "scheduler/core/inputs.h"
#include "scheduler/core/node_alarms.h"
#include "scheduler/core/node_backoff.h"
#include "scheduler/core/queue.h"
#include "scheduler/core/reservations.h"
#include "scheduler/core/settings.h"

namespace gpushare::scheduler {

// The scheduler as a state machine: inputs in, effects out. It has no socket, thread, clock or log.
class Core {
 public:
  explicit Core(Settings settings);

  Effects step(const Input& input, Now now);
  // When a Tick next has something to do. Any step may change it.
  Instant next_wakeup() const;

  bool view_is_current() const { return current_.all(); }
  int binds_in_flight() const { return reservations_.in_flight(); }
  const ClusterView& view() const { return view_; }
  const Queue& queue() const { return queue_; }

 private:
  void handle(const ObjectChanged& input);
  void handle(const ObjectDeleted& input);
  void handle(const Listed& input);
  void handle(const FeedChanged& input);
  void handle(const BindAnswered& input);
  void handle(const ConditionAnswered& input);
  void handle(const Tick& input);

  void update_pod(const kube::Ref<kube::Pod>& pod);
  void stop_scheduling(const std::string& uid);
  void remove_pod(const std::string& uid);
  void remove_node(const std::string& name);
  void spread_changes();

  bool can_bind() const;
  void decide_next();
  void reserve(const PodInfo& pod, const Placement& placement);
  void park(const PodInfo& pod, const NoFit& no_fit);

  Settings settings_;
  ClusterView view_;
  Queue queue_;
  Reservations reservations_;
  Conditions conditions_;
  NodeAlarms alarms_;
  NodeBackoff node_backoff_;
  std::bitset<kube::kKindCount> current_;

  // Of the step under way.
  Now now_;
  Effects effects_;
};

}  // namespace gpushare::scheduler

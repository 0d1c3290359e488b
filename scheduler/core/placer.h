#pragma once

#include "scheduler/core/attempt.h"
#include "scheduler/core/cluster_view.h"
#include "scheduler/core/conditions.h"
#include "scheduler/core/hold_waits.h"
#include "scheduler/core/queue.h"
#include "scheduler/core/reservations.h"
#include "scheduler/core/volumes/waits.h"

namespace gpushare::scheduler {

// The step under way: its time, and what it has asked for so far.
struct Step {
  Now now;
  Effects effects;
};

// Takes each of our pods from the queue to its bind:
//
//   queue -> decide -+-> reserve ---------------------> bind -> seen bound
//     ^              +-> reserve, wait for volumes or holds -> decide again
//     |              +-> park, perhaps evict others and be nominated
//     +------------------ woken, or its reservation has ended
class Placer {
 public:
  Placer(ClusterView& view, const Settings& settings, Step& step)
      : view_(view), settings_(settings), step_(step), queue_(view) {}

  void add_or_update(const kube::Ref<kube::Pod>& pod);
  // The pod is bound or gone. Returns the node that it was being bound to, if any.
  std::optional<std::string> finish(const std::string& uid);
  void notice(const NodeChange& change);

  void handle(const BindAnswered& answer);
  void handle(const ConditionAnswered& answer);
  void handle(const EvictAnswered& answer);
  void handle(const VolumeAnswered& answer);

  // Moves one pod on, at most.
  void tick();
  Instant next_wakeup() const;

  int writes_in_flight() const { return reservations_.in_flight() + other_writes_; }
  const Queue& queue() const { return queue_; }

 private:
  bool can_write() const { return writes_in_flight() < settings_.most_writes_in_flight; }
  void advance();
  void attempt(const PodInfo& waiting);
  void reserve(const PodInfo& pod, const Placement& placement);
  void wait_for_volumes(const PodInfo& pod, const Placement& placement);
  void end_volume_wait(const VolumeWaits::Ended& ended);
  void wait_for_holds(const PodInfo& placed);
  void decide_again(const std::string& uid);
  void give_up_place(const std::string& uid, std::string why);
  void step_back(const std::string& uid);
  void park(const PodInfo& pod, const NoFit& no_fit, const Preemption& preemption);
  void make_room(const PodInfo& pod, const Clearance& clearance);
  void report(const std::string& uid, std::string reason, std::string message,
              std::string nominated_node = "");

  ClusterView& view_;
  const Settings& settings_;
  Step& step_;
  Queue queue_;
  Reservations reservations_;
  Conditions conditions_;
  VolumeWaits volume_waits_;
  HoldWaits hold_waits_;
  int other_writes_ = 0;      // Evictions and choices of volumes.
  int failed_evictions_ = 0;  // In a row.
};

}  // namespace gpushare::scheduler

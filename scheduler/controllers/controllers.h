#pragma once

#include <set>
#include <string>

#include "scheduler/controllers/own_pods.h"
#include "scheduler/controllers/reconciler.h"
#include "scheduler/core/core.h"

namespace gpushare::scheduler {

// Keeps what the view calls for in the cluster. Like the core, it has no socket, thread, clock or log.
//
//   a node or its pods change -> holds, evictions -> Reconciler -> chores
class Controllers {
 public:
  Controllers(const Core& core, ControllerSettings settings);
  Controllers(const Controllers&) = delete;
  Controllers& operator=(const Controllers&) = delete;

  // After each step of the core, with that step's input.
  void observe(const Input& input);
  // Null where it is missing.
  void set_hold_template(kube::Ref<PodTemplate> from);

  // Plans a bounded amount, and says what to send.
  Orders tick(Now now);
  std::optional<kube::Event> answered(const ChoreAnswered& answer, Instant now) {
    return reconciler_.answered(answer, now);
  }
  Instant next_wakeup() const;

  const OwnPods& own_pods() const { return own_; }

 private:
  void observe_pod(const kube::Pod& pod, bool ours);
  void observe_list(const Listed& pods);
  void touch(const std::string& node);
  void touch_every_node();
  Chores chores_on(const std::string& node_name) const;

  const Core& core_;
  ControllerSettings settings_;
  OwnPods own_;
  Reconciler reconciler_;
  kube::Ref<PodTemplate> hold_template_;
  std::set<std::string> unplanned_nodes_;
};

}  // namespace gpushare::scheduler

#pragma once

#include <bitset>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/effects.h"
#include "scheduler/core/foreign_binds.h"
#include "scheduler/core/inputs.h"
#include "scheduler/core/node_alarms.h"
#include "scheduler/core/node_backoff.h"
#include "scheduler/core/placer.h"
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
  // Binds, evictions and choices of volumes that have not been answered.
  int writes_in_flight() const { return placer_.writes_in_flight(); }
  const ClusterView& view() const { return view_; }
  const Queue& queue() const { return placer_.queue(); }
  const Settings& settings() const { return settings_; }
  // What the last step has changed in the view.
  const std::vector<NodeChange>& last_changes() const { return last_changes_; }

 private:
  void update(const kube::Object& object);
  void update_pod(const kube::Ref<kube::Pod>& pod);
  void remove(kube::Kind kind, const std::string& key);
  void replace_all(const Listed& listed);
  void tick();
  void spread_changes();

  Settings settings_;
  Step step_;
  ClusterView view_;
  Placer placer_;
  NodeAlarms alarms_;
  NodeBackoff node_backoff_;
  ForeignBinds foreign_binds_;
  std::vector<NodeChange> last_changes_;
  std::bitset<kube::kKindCount> current_;
};

}  // namespace gpushare::scheduler

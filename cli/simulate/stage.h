#pragma once

#include <memory>
#include <string>

#include "cli/simulate/script.h"
#include "scheduler/core/cluster_view.h"
#include "scheduler/core/settings.h"

namespace gpushare::simulate {

// How things stand, in percent of the cluster's GPU memory where not said otherwise.
struct Figures {
  double allocated = 0;
  double stranded = 0;
  double refused = 0;       // Pods, so far.
  double nodes = 0;         // With GPUs.
  double nodes_in_use = 0;  // Of those.
  double cards_in_use = 0;  // The percentage of all cards that are on those.

  void add(const Figures& other, double weight);
};

// A cluster in which the scheduler's own `decide` places each pod at once. One that fits nowhere is dropped.
class Stage {
 public:
  Stage(const Trace& trace, const Script& script, bool grow, std::shared_ptr<const Policy> policy);

  void play(const Script::Event& event);

  // All but `stranded`, which takes a look at every card.
  Figures figures() const;
  double stranded() const;
  const scheduler::ClusterView& view() const { return view_; }

 private:
  // What some nodes add to the figures.
  struct Totals {
    MiB capacity;
    MiB allocated;
    int nodes = 0;
    int nodes_in_use = 0;
    int cards = 0;
    int cards_in_use = 0;

    void add(const scheduler::NodeState& node, int sign);
  };

  const scheduler::NodeState& add_node(const TraceNode& node);
  void remove_node(const scheduler::NodeState& node);
  void arrive(std::size_t arrival);
  void leave(std::size_t arrival);
  bool place(const scheduler::PodInfo& pod);
  bool place_on_new_node(const scheduler::PodInfo& pod);

  const Trace& trace_;
  const Script& script_;
  bool grow_;
  bool keep_names_;
  scheduler::Settings settings_;
  scheduler::ClusterView view_;
  Totals totals_;
  int arrived_ = 0;
  int refused_ = 0;
};

}  // namespace gpushare::simulate

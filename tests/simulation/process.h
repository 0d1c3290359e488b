#pragma once

#include <deque>

#include "scheduler/core/core.h"
#include "tests/simulation/feed.h"
#include "tests/simulation/promises.h"

namespace gpushare::simulation {

// One life of the scheduler: the real core, in a shell with a bad network. Destroying it is kill -9, and
// drops the writes that have not landed by then.
class Process {
 public:
  Process(Stage& stage, Store& store, bool holds);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void interrupt_a_feed();
  // Nothing may be left in the core's books that the cluster does not have.
  void check_for_leaks() const;

 private:
  void step(const scheduler::Input& input);
  template <typename Write>
  void send(const Write& write);

  Stage& stage_;
  Store& store_;
  scheduler::Core core_;
  World told_;
  Auditor auditor_{told_, core_.settings().holds};
  std::deque<Feed> feeds_;
  bool holds_due_ = false;
};

}  // namespace gpushare::simulation

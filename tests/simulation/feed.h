#pragma once

#include <deque>
#include <functional>

#include "scheduler/core/inputs.h"
#include "tests/simulation/stage.h"
#include "tests/simulation/store.h"

namespace gpushare::simulation {

// The list and watch of one kind. Its events come in order, but in no order with those of other kinds.
class Feed {
 public:
  using Deliver = std::function<void(const scheduler::Input&)>;

  // `told` is kept at what has been delivered.
  Feed(kube::Kind kind, Stage& stage, Store& store, World& told, Deliver deliver);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  void interrupt();
  bool current() const { return current_; }

 private:
  void relist();
  void resume();
  void deliver_soon();

  kube::Kind kind_;
  Stage& stage_;
  Store& store_;
  World& told_;
  Deliver deliver_;
  std::deque<Change> backlog_;
  bool current_ = false;
};

}  // namespace gpushare::simulation

#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/clock.h"
#include "common/units.h"

namespace gpushare::scheduler {

class Core;

// What the gauges show. It is copied on the loop's thread, and turned into text on another.
struct Gauges {
  struct Card {
    int index = 0;
    MiB capacity;
    MiB allocated;
    bool schedulable = true;
  };
  struct Node {
    std::string name;
    std::vector<Card> cards;
    MiB unattributed;
  };

  static Gauges of(const Core& core);

  std::vector<Node> nodes;
  std::map<std::string_view, int> pending;
  bool view_is_current = false;
};

// Safe to use from any thread.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count_scheduled();
  void count_unschedulable();
  void count_bind_error();
  void count_victim();
  void count_api_error(std::string_view verb, int code);
  void count_watch_restart(std::string_view resource, std::string_view reason);
  void count_dropped_event();
  void time_decision(Duration taken);
  void time_bind(Duration taken);

  // In Prometheus' text format.
  std::string render(const Gauges& gauges) const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace gpushare::scheduler

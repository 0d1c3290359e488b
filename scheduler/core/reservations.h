#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "scheduler/core/deadlines.h"
#include "scheduler/core/effects.h"
#include "scheduler/core/inputs.h"

namespace gpushare::scheduler {

// The binds that the watch has yet to confirm.
//
// A reservation ends early only when its first write is plainly refused. Once a write may have landed, or
// may yet, no later answer proves otherwise: the same Binding is sent again until the watch shows the pod
// bound or gone.
class Reservations {
 public:
  struct Setback {
    int failures = 0;  // In a row, for this pod.
    // Set when the reservation has ended: the pod may be decided anew from then on.
    std::optional<Instant> released_until;
  };

  void reserve(Bind bind, Effects& effects);
  std::optional<Setback> answered(const BindAnswered& answer, Instant now);
  // The watch has shown the pod bound or gone. Returns the bind that was reserved for it, if any.
  std::optional<Bind> settle(const std::string& uid);

  bool resend_one_due(Instant now, Effects& effects);
  Instant next_wakeup() const { return resends_.next(); }

  int in_flight() const { return static_cast<int>(in_flight_.size()); }

 private:
  struct Record {
    std::optional<Bind> reserved;
    bool in_doubt = false;
    int failures = 0;
  };

  void send(const Bind& bind, Effects& effects);

  std::unordered_map<std::string, Record> records_;
  Deadlines resends_;
  std::unordered_multiset<std::string> in_flight_;  // By UID.
};

}  // namespace gpushare::scheduler

#pragma once

#include <optional>

#include "agent/limiter/sheet.h"

namespace gpushare::limiter {

// What the processes of a container hold on each card.
//
// A process has a seat on the sheet, and a lock on the seat's byte of the sheet's file. The kernel drops that
// lock however the process ends, and does not pass it to a child, so a seat without a lock is one to clear.
class Ledger {
 public:
  explicit Ledger(const char* container) : sheet_(container) {}

  // Checks and charges in one step.
  bool charge(Card card, Bytes bytes, Bytes limit);
  void refund(Card card, Bytes bytes);
  Bytes used(Card card);

 private:
  class Lock;

  bool take_seat();
  void recount();

  SharedSheet sheet_;
  std::optional<int> seat_;
};

}  // namespace gpushare::limiter

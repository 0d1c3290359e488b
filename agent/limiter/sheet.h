#pragma once

#include <pthread.h>

#include <array>

#include "agent/limiter/limits.h"

namespace gpushare::limiter {

// The ledger's figures.
struct Sheet {
  static constexpr int kSeats = 512;
  using Amounts = std::array<Bytes, kMostLimits>;

  pthread_mutex_t mutex;  // Robust, and shared between processes.
  int seats_ever_taken;
  Amounts total;
  std::array<Amounts, kSeats> seats;
};

// A sheet in a file that all processes of a container map. With no `container`, or when the file cannot be
// had, the sheet is this process's own.
class SharedSheet {
 public:
  explicit SharedSheet(const char* container);
  SharedSheet(const SharedSheet&) = delete;
  SharedSheet& operator=(const SharedSheet&) = delete;

  Sheet* operator->() { return sheet_; }

  // Until the process ends. False if another has the lock.
  bool lock_seat(int seat) const;
  bool is_locked_by_another(int seat) const;

 private:
  bool attach(const char* path);

  Sheet own_;
  Sheet* sheet_ = &own_;
  int file_ = -1;
};

}  // namespace gpushare::limiter

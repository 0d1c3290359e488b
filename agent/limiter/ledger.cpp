#include "agent/limiter/ledger.h"

#include <algorithm>
#include <cerrno>
#include <functional>

#include "agent/limiter/glibc.h"

namespace gpushare::limiter {

// When the holder of the mutex is killed, the next one gets it, and mends the totals.
class Ledger::Lock {
 public:
  explicit Lock(Ledger& ledger) : mutex_(ledger.sheet_->mutex) {
    if (pthread_mutex_lock(&mutex_) != EOWNERDEAD) return;
    ledger.recount();
    PTHREAD(pthread_mutex_consistent, &mutex_);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

bool Ledger::charge(Card card, Bytes bytes, Bytes limit) {
  const Lock lock(*this);
  if (!seat_ && !take_seat()) return false;
  const auto fits = [&] { return bytes <= limit && sheet_->total[card] <= limit - bytes; };
  if (!fits()) recount();
  if (!fits()) return false;
  sheet_->seats[*seat_][card] += bytes;
  sheet_->total[card] += bytes;
  return true;
}

void Ledger::refund(Card card, Bytes bytes) {
  const Lock lock(*this);
  if (!seat_) return;
  // A program that closes the file behind our back loses its lock, and its seat may have been cleared.
  const Bytes held = std::min(bytes, sheet_->seats[*seat_][card]);
  sheet_->seats[*seat_][card] -= held;
  sheet_->total[card] -= held;
}

Bytes Ledger::used(Card card) {
  const Lock lock(*this);
  recount();
  return sheet_->total[card];
}

bool Ledger::take_seat() {
  for (int seat = 0; seat < Sheet::kSeats; ++seat) {
    if (!sheet_.lock_seat(seat)) continue;
    seat_ = seat;
    sheet_->seats_ever_taken = std::max(sheet_->seats_ever_taken, seat + 1);
    sheet_->seats[seat] = {};
    recount();
    return true;
  }
  return false;
}

// It costs a system call a seat, so an allocation that fits does without it.
void Ledger::recount() {
  Sheet::Amounts total{};
  for (int seat = 0; seat < sheet_->seats_ever_taken; ++seat) {
    Sheet::Amounts& held = sheet_->seats[seat];
    if (seat != seat_ && !sheet_.is_locked_by_another(seat)) held = {};
    std::ranges::transform(total, held, total.begin(), std::plus());
  }
  sheet_->total = total;
}

}  // namespace gpushare::limiter

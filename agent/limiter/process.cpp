#include "agent/limiter/process.h"

#include <memory>

namespace gpushare::limiter {
namespace {

pthread_once_t started = PTHREAD_ONCE_INIT;
Process* this_process = nullptr;

// The parent's state is left as it lies, since another thread may have held its locks at the fork.
void start_over_in_child() { started = PTHREAD_ONCE_INIT; }

void start() {
  if (this_process == nullptr) pthread_atfork(nullptr, nullptr, start_over_in_child);
  this_process = std::construct_at(Malloc<Process>().allocate(1), Limits::of_this_container());
}

}  // namespace

void Process::refund(const Allocations::Entries& entries) {
  for (const auto& [key, allocation] : entries) {
    if (allocation.pool != nullptr) {
      pools.give_back(allocation.pool, allocation.charge.bytes);
    } else {
      account.refund(allocation.charge);
    }
  }
}

Process& process() {
  pthread_once(&started, start);
  return *this_process;
}

}  // namespace gpushare::limiter

#include "agent/limiter/process.h"

#include <memory>

namespace gpushare::limiter {
namespace {

constinit Mutex starting;
constinit std::atomic<Process*> this_process = nullptr;
constinit std::atomic<bool> watches_forks = false;

// The parent's state is left as it lies, since another thread may have held its locks at the fork.
void start_over_in_child() {
  std::construct_at(&starting);
  this_process = nullptr;
}

// Not by pthread_once, which an old glibc keeps in libpthread. The handler is in place before any thread
// takes the lock, and does no harm twice.
void start() {
  if (!watches_forks) watches_forks = pthread_atfork(nullptr, nullptr, start_over_in_child) == 0;
  const std::lock_guard lock(starting);
  if (this_process != nullptr) return;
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
  if (this_process == nullptr) start();
  return *this_process;
}

}  // namespace gpushare::limiter

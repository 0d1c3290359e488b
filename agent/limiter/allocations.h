#pragma once

#include <cstdint>

#include "agent/limiter/account.h"
#include "agent/limiter/table.h"

namespace gpushare::limiter {

struct Allocation {
  Charge charge;
  cuda::Context* context;  // It ends with this context,
  cuda::Pool* pool;        // or else goes back to this pool.
};

// A device address, or the handle of an array or a context. CUDA has one address space for them all.
using Key = std::uintptr_t;

inline Key key_of(cuda::Address address) { return address; }
inline Key key_of(const void* handle) { return reinterpret_cast<Key>(handle); }

// What this process has been charged for, so that it can be refunded.
//
// An entry is taken out before the driver frees it and put back if that fails, because from the moment
// that it is free, another thread may be given the same address.
class Allocations {
 public:
  using Entries = Table<Key, Allocation>;

  void add(Key key, const Allocation& allocation);
  Entries take(Key key);
  Entries take_all_of(const cuda::Context* context);
  void put_back(Entries& entries);

 private:
  Mutex mutex_;
  Entries entries_;
};

}  // namespace gpushare::limiter

#pragma once

#include "agent/limiter/account.h"
#include "agent/limiter/table.h"

namespace gpushare::limiter {

// The physical memory from cuMemCreate. A block lives while it has a handle or a mapping; many programs
// release the handle as soon as they have mapped it.
//
// As with Allocations, what is to be freed is taken out first, and then either dropped or put back.
class Blocks {
 public:
  struct Block {
    Charge charge;
    int references;
  };

  struct Mapping {
    Bytes length;
    Block* block;
  };

  using Mappings = Table<cuda::Address, Mapping>;

  explicit Blocks(Account& account) : account_(account) {}

  void create(cuda::Handle handle, Charge charge);
  void map(cuda::Handle handle, cuda::Address address, Bytes length);
  void retain(cuda::Handle handle, cuda::Address mapped);

  // Null for memory that was not charged.
  Block* take_handle(cuda::Handle handle);
  void put_back(cuda::Handle handle, Block* block);
  Mappings take_mappings(cuda::Address address, Bytes length);
  void put_back(Mappings& mappings);
  // Ends the reference of one handle or mapping that was taken.
  void drop(Block* block);

 private:
  struct Handle {
    Block* block;
    int times_retained;
  };

  void add_handle(cuda::Handle handle, Block* block);

  Account& account_;
  Mutex mutex_;
  Table<cuda::Handle, Handle> handles_;
  Mappings mappings_;
};

}  // namespace gpushare::limiter

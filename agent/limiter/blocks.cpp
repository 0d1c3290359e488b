#include "agent/limiter/blocks.h"

#include <memory>

namespace gpushare::limiter {

void Blocks::create(cuda::Handle handle, Charge charge) {
  const std::lock_guard lock(mutex_);
  add_handle(handle, std::construct_at(Malloc<Block>().allocate(1), Block{charge, 1}));
}

void Blocks::map(cuda::Handle handle, cuda::Address address, Bytes length) {
  const std::lock_guard lock(mutex_);
  const auto known = handles_.find(handle);
  if (known == handles_.end()) return;
  Block* const block = known->second.block;
  ++block->references;
  mappings_.insert_or_assign(address, Mapping{length, block});
}

void Blocks::retain(cuda::Handle handle, cuda::Address mapped) {
  const std::lock_guard lock(mutex_);
  const auto after = mappings_.upper_bound(mapped);
  if (after == mappings_.begin()) return;
  const auto& [start, mapping] = *std::prev(after);
  if (mapped - start >= mapping.length) return;
  ++mapping.block->references;
  add_handle(handle, mapping.block);
}

Blocks::Block* Blocks::take_handle(cuda::Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto known = handles_.find(handle);
  if (known == handles_.end()) return nullptr;
  Block* const block = known->second.block;
  if (--known->second.times_retained == 0) handles_.erase(known);
  return block;
}

void Blocks::put_back(cuda::Handle handle, Block* block) {
  const std::lock_guard lock(mutex_);
  add_handle(handle, block);
}

// One call may unmap many neighbouring mappings.
Blocks::Mappings Blocks::take_mappings(cuda::Address address, Bytes length) {
  const std::lock_guard lock(mutex_);
  Mappings taken;
  for (auto next = mappings_.lower_bound(address);
       next != mappings_.end() && next->first - address < length;) {
    taken.insert(mappings_.extract(next++));
  }
  return taken;
}

void Blocks::put_back(Mappings& mappings) {
  const std::lock_guard lock(mutex_);
  mappings_.merge(mappings);
}

void Blocks::drop(Block* block) {
  const std::lock_guard lock(mutex_);
  if (--block->references > 0) return;
  account_.refund(block->charge);
  Malloc<Block>().deallocate(block, 1);
}

void Blocks::add_handle(cuda::Handle handle, Block* block) {
  Handle& entry = handles_[handle];
  entry = {block, entry.times_retained + 1};
}

}  // namespace gpushare::limiter

// Allocations of every kind. Only linear and pooled memory counts against the card.

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "tests/limiter/fake_cuda/state.h"

namespace gpushare::cuda {
namespace {

struct Piece {
  Device device;
  std::size_t bytes;
  Pool* pool;
  const Context* context;
};

std::mutex mutex;
std::map<Address, Piece> pieces;
std::map<Address, Handle> mapped_handles;
std::atomic<unsigned> per_thread_calls = 0;

// The lowest address that is free, so that addresses come back at once, as they do from the real driver.
Code give(Address* address, Piece piece) {
  const std::lock_guard lock(mutex);
  if (!exists(piece.device)) return kInvalidContext;
  FakeCard& card = visible_cards[piece.device];
  if (piece.bytes > card.bytes - card.used) return kOutOfMemory;
  card.used += piece.bytes;
  if (Pool* pool = piece.pool) pool->reserved = std::max(pool->reserved, pool->in_use += piece.bytes);
  for (*address = 1; !pieces.emplace(*address, piece).second;) ++*address;
  return kSuccess;
}

// A primary context that was reset, and is still retained, comes back to life when it is used.
Code give_here(void* address, std::size_t bytes) {
  if (current_context == nullptr) return kInvalidContext;
  if (current_context->retains > 0) current_context->is_active = true;
  return give(static_cast<Address*>(address), {current_context->device, bytes, nullptr, current_context});
}

Code take_back(Address address) {
  const std::lock_guard lock(mutex);
  const auto piece = pieces.extract(address);
  if (piece.empty()) return kInvalidValue;
  const auto [device, bytes, pool, context] = piece.mapped();
  visible_cards[device].used -= bytes;
  if (pool == nullptr) return kSuccess;
  pool->in_use -= bytes;
  return cuMemPoolTrimTo(pool, pool->threshold);
}

Code per_thread(Code code) {
  ++per_thread_calls;
  return code;
}

}  // namespace

void free_memory_of(const Context* context) {
  const std::lock_guard lock(mutex);
  std::erase_if(pieces, [context](const auto& entry) {
    const Piece& piece = entry.second;
    if (piece.context == context) visible_cards[piece.device].used -= piece.bytes;
    return piece.context == context;
  });
}

Code cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  if (current_context == nullptr) return kInvalidContext;
  const FakeCard& card = visible_cards[current_context->device];
  *total = card.bytes;
  *free = card.bytes - card.used;
  return kSuccess;
}

Code cuMemAlloc_v2(Address* address, std::size_t bytes) { return give_here(address, bytes); }
Code cuMemAlloc_v9() { return kInvalidValue; }
Code cuMemAllocManaged(Address* address, std::size_t bytes, unsigned) { return give_here(address, bytes); }

Code cuMemAllocPitch_v2(Address* address, std::size_t* pitch, std::size_t width, std::size_t height,
                        unsigned) {
  *pitch = (width + 511) / 512 * 512;
  return give_here(address, *pitch * height);
}

// As the real one, it fails on a thread without a context.
Code cuMemFree_v2(Address address) {
  return current_context != nullptr ? take_back(address) : kInvalidContext;
}

Code cuArrayCreate_v2(Array** array, const ArrayShape*) { return give_here(array, 0); }
Code cuArray3DCreate_v2(Array** array, const Array3dShape*) { return give_here(array, 0); }
Code cuMipmappedArrayCreate(MipmappedArray** array, const Array3dShape*, unsigned) {
  return give_here(array, 0);
}
Code cuArrayDestroy(Array* array) { return take_back(reinterpret_cast<Address>(array)); }
Code cuMipmappedArrayDestroy(MipmappedArray* array) { return take_back(reinterpret_cast<Address>(array)); }

Code cuMemAllocFromPoolAsync(Address* address, std::size_t bytes, Pool* pool, Stream*) {
  return give(address, {pool->device, bytes, pool});
}

Code cuMemAllocAsync(Address* address, std::size_t bytes, Stream* stream) {
  Context* context = nullptr;
  if (const Code code = cuStreamGetCtx(stream, &context); code != kSuccess) return code;
  return cuMemAllocFromPoolAsync(address, bytes, &visible_cards[context->device].default_pool, stream);
}

Code cuMemFreeAsync(Address address, Stream*) { return take_back(address); }

Code cuMemAllocAsync_ptsz(Address* address, std::size_t bytes, Stream* stream) {
  return per_thread(cuMemAllocAsync(address, bytes, stream));
}

Code cuMemAllocFromPoolAsync_ptsz(Address* address, std::size_t bytes, Pool* pool, Stream* stream) {
  return per_thread(cuMemAllocFromPoolAsync(address, bytes, pool, stream));
}

Code cuMemFreeAsync_ptsz(Address address, Stream* stream) {
  return per_thread(cuMemFreeAsync(address, stream));
}

Code cuCountPerThreadCalls(unsigned* count) {
  *count = per_thread_calls;
  return kSuccess;
}

Code cuDeviceGetDefaultMemPool(Pool** pool, Device device) {
  *pool = &visible_cards.at(device).default_pool;
  return kSuccess;
}

Code cuDeviceGetMemPool(Pool** pool, Device device) { return cuDeviceGetDefaultMemPool(pool, device); }

Code cuMemPoolCreate(Pool** pool, const Placement* placement) {
  *pool = new Pool{placement->location};
  return kSuccess;
}

// It stays, for its allocations that are still in use.
Code cuMemPoolDestroy(Pool* pool) { return cuMemPoolTrimTo(pool, pool->threshold = 0); }

Code cuMemPoolSetAttribute(Pool* pool, unsigned attribute, void* value) {
  if (attribute == kReleaseThreshold) pool->threshold = *static_cast<std::size_t*>(value);
  return kSuccess;
}

Code cuMemPoolGetAttribute(Pool* pool, unsigned attribute, void* value) {
  *static_cast<std::size_t*>(value) = pool->reserved;
  return attribute == kReservedNow ? kSuccess : kInvalidValue;
}

Code cuMemPoolTrimTo(Pool* pool, std::size_t kept) {
  pool->reserved = std::clamp(kept, pool->in_use, pool->reserved);
  return kSuccess;
}

Code cuMemCreate(Handle* handle, std::size_t, const Placement* placement, unsigned long long) {
  static std::atomic<Handle> last = 0;
  *handle = ++last;
  return exists(placement->location) ? kSuccess : kInvalidDevice;
}

Code cuMemRelease(Handle handle) { return handle != 0 ? kSuccess : kInvalidValue; }

Code cuMemMap(Address address, std::size_t, std::size_t, Handle handle, unsigned long long) {
  return mapped_handles.emplace(address, handle).second ? kSuccess : kInvalidValue;
}

Code cuMemUnmap(Address address, std::size_t bytes) {
  if (!mapped_handles.contains(address)) return kInvalidValue;
  mapped_handles.erase(mapped_handles.find(address), mapped_handles.lower_bound(address + bytes));
  return kSuccess;
}

Code cuMemRetainAllocationHandle(Handle* handle, void* address) {
  const auto after = mapped_handles.upper_bound(reinterpret_cast<Address>(address));
  if (after == mapped_handles.begin()) return kInvalidValue;
  *handle = std::prev(after)->second;
  return kSuccess;
}

}  // namespace gpushare::cuda

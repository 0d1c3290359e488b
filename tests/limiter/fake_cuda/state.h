#pragma once

// A stand-in for NVIDIA's libcuda.so.1, which hands out addresses and no memory. It has the cards of the
// stand-in NVML (FAKE_NVML_GPUS, FAKE_NVML_SEED), and takes their indexes in CUDA_VISIBLE_DEVICES.
// Each process has the cards to itself, and every stream is always synchronised.

#include <deque>

#include "tests/limiter/fake_cuda/functions.h"

namespace gpushare::cuda {

inline constexpr Code kInvalidValue = static_cast<Code>(1);
inline constexpr Code kInvalidDevice = static_cast<Code>(101);
inline constexpr Code kInvalidContext = static_cast<Code>(201);

struct Context {
  Device device;
  int retains;
  bool is_active;
};

struct Stream {
  Context* context;
  bool is_capturing;
};

struct Pool {
  Device device;
  std::size_t threshold;
  std::size_t in_use;
  std::size_t reserved;
};

struct FakeCard {
  unsigned index;
  std::size_t bytes;
  std::size_t used;
  Context primary;
  Pool default_pool;
};

inline std::deque<FakeCard> visible_cards;
inline thread_local Context* current_context = nullptr;

// Frees all that ends with the context.
void free_memory_of(const Context* context);

inline bool exists(Device device) { return device >= 0 && device < std::ssize(visible_cards); }

}  // namespace gpushare::cuda

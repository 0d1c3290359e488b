#include "agent/limiter/sizes.h"

#include <algorithm>

namespace gpushare::limiter {
namespace {

constexpr Bytes kAlignment = 512;
constexpr Bytes kPage = 2 * kMiB;
constexpr Bytes kBeyondAnyCard = Bytes{1} << 56;

Bytes product(Bytes a, Bytes b) {
  Bytes result = 0;
  return __builtin_mul_overflow(a, b, &result) ? kBeyondAnyCard : std::min(result, kBeyondAnyCard);
}

Bytes round_up(Bytes bytes, Bytes unit) { return (std::min(bytes, kBeyondAnyCard) + unit - 1) / unit * unit; }

// By CUarray_format. The video formats count as 16 bits a channel, which none exceeds.
Bytes texel_size(unsigned format, Bytes channels) {
  const auto within = [format](unsigned first, unsigned last) { return format >= first && format <= last; };
  const bool is_block_compressed = within(0x91, 0x9e);
  const bool has_8_bits = format == 0x01 || format == 0x08 || within(0xc0, 0xc2) || within(0xc6, 0xc8);
  const bool has_32_bits = format == 0x03 || format == 0x0a || format == 0x20;
  if (is_block_compressed) return 1;
  return channels * (has_8_bits ? 1 : has_32_bits ? 4 : 2);
}

}  // namespace

// Small allocations share a page; the others get their own.
Bytes linear_size(Bytes requested) { return round_up(requested, requested > kPage / 2 ? kPage : kAlignment); }

Bytes pooled_size(Bytes requested) { return round_up(requested, kAlignment); }

Bytes pitched_size(Bytes width, Bytes height) {
  return linear_size(product(round_up(width, kAlignment), height));
}

Bytes array_size(const cuda::Array3dShape& shape, unsigned levels) {
  // Their memory comes from cuMemCreate.
  if ((shape.flags & (cuda::kSparseArray | cuda::kDeferredArray)) != 0) return 0;
  const bool depth_counts_layers = (shape.flags & (cuda::kLayeredArray | cuda::kCubemapArray)) != 0;
  Bytes texels = 0;
  for (unsigned level = 0; level < std::clamp(levels, 1U, 32U); ++level) {
    const auto halved = [level](Bytes extent) { return std::max<Bytes>(extent >> level, 1); };
    const Bytes depth = depth_counts_layers ? shape.depth : halved(shape.depth);
    texels += product(product(halved(shape.width), halved(shape.height)), depth);
  }
  return linear_size(product(texels, texel_size(shape.format, shape.channels)));
}

// Most of a context is the stacks and state of as many threads as the card can hold. To measure it, by the
// fall in free memory or by a new entry in NVML's list, would charge a neighbour's start to this container.
Bytes context_size(int multiprocessors, int threads_each) {
  constexpr Bytes kFixed = 32 * kMiB;
  constexpr Bytes kPerThread = 2048;
  return linear_size(kFixed + product(product(multiprocessors, threads_each), kPerThread));
}

}  // namespace gpushare::limiter

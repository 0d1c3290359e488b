#include "agent/limiter/sizes.h"

#include <gtest/gtest.h>

namespace gpushare::limiter {
namespace {

TEST(Sizes, SmallAllocationsShareAPage) {
  EXPECT_EQ(linear_size(0), 0);
  EXPECT_EQ(linear_size(1), 512);
  EXPECT_EQ(linear_size(kMiB), kMiB);
  EXPECT_EQ(linear_size(kMiB + 1), 2 * kMiB);
  EXPECT_EQ(linear_size(2 * kMiB + 1), 4 * kMiB);
}

TEST(Sizes, AnArrayIsItsTexelsAtEveryLevel) {
  const struct {
    const char* name;
    cuda::Array3dShape shape;
    unsigned levels;
    Bytes want;
  } cases[] = {
      {"a row of bytes", {1024, 0, 0, 0x01, 1}, 1, 1024},
      {"pairs of halves", {64, 64, 0, 0x10, 2}, 1, 16'384},
      {"normalised bytes", {64, 64, 0, 0xc2, 4}, 1, 16'384},
      {"compressed", {64, 64, 0, 0x9d, 4}, 1, 4096},
      {"depth is halved", {64, 64, 4, 0x01, 1}, 2, 16'384 + 2048},
      {"layers are not", {64, 64, 4, 0x01, 1, cuda::kLayeredArray}, 2, 16'384 + 4096},
      {"mapped later", {64, 64, 0, 0x01, 1, cuda::kDeferredArray}, 1, 0},
  };
  for (const auto& [name, shape, levels, want] : cases) EXPECT_EQ(array_size(shape, levels), want) << name;
}

}  // namespace
}  // namespace gpushare::limiter

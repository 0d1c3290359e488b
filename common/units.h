#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace gpushare {

// Amounts come from the cluster and can be anything, so arithmetic on them stops at the limits.
// The range is kept symmetric, which makes negation safe.
inline constexpr std::int64_t kMaxAmount = std::numeric_limits<std::int64_t>::max();

constexpr std::int64_t saturating_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum < -kMaxAmount) return a < 0 ? -kMaxAmount : kMaxAmount;
  return sum;
}

constexpr std::int64_t saturating_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product < -kMaxAmount) {
    return (a < 0) != (b < 0) ? -kMaxAmount : kMaxAmount;
  }
  return product;
}

// For a dividend that is not negative and a positive divisor.
constexpr std::int64_t divide_rounding_up(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

// A count of one unit. Units do not mix, and an overdrawn amount reads as negative.
template <typename Unit>
class Amount {
 public:
  constexpr Amount() = default;
  constexpr explicit Amount(std::int64_t count) : count_(count) {}

  constexpr std::int64_t count() const { return count_; }

  constexpr Amount operator+(Amount other) const { return Amount(saturating_add(count_, other.count_)); }
  constexpr Amount operator-(Amount other) const { return Amount(saturating_add(count_, -other.count_)); }
  constexpr Amount operator*(std::int64_t times) const { return Amount(saturating_multiply(count_, times)); }
  constexpr Amount& operator+=(Amount other) { return *this = *this + other; }

  constexpr auto operator<=>(const Amount&) const = default;

 private:
  std::int64_t count_ = 0;
};

using MiB = Amount<struct MiBUnit>;
using Bytes = Amount<struct BytesUnit>;
using MilliCpu = Amount<struct MilliCpuUnit>;

inline constexpr MiB kGiB{1024};

// What fraction of `whole` is `part`; 0 of nothing.
template <typename Unit>
constexpr double fraction(Amount<Unit> part, Amount<Unit> whole) {
  return whole.count() > 0 ? static_cast<double>(part.count()) / static_cast<double>(whole.count()) : 0;
}

}  // namespace gpushare

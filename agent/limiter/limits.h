#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "agent/limiter/names.h"

namespace gpushare::limiter {

using Bytes = std::uint64_t;

inline constexpr Bytes kMiB = 1 << 20;

// The place of a card among the limits. It is the same in all processes of a container, which CUDA's
// device numbers are not.
using Card = int;

// A container's settings, as names.h describes them.
class Limits {
 public:
  // Warns of each setting that it cannot use.
  static Limits of_this_container();

  // False if the setting is malformed, names a card again, or is one too many.
  bool add(std::string_view setting);

  std::optional<Card> find(std::string_view wanted) const;
  Bytes on(Card card) const { return limits_[card].bytes; }
  const char* uuid(Card card) const { return limits_[card].uuid.data(); }
  const char* container() const { return container_.data(); }

 private:
  using Name = std::array<char, 64>;

  struct Limit {
    Name uuid;
    Bytes bytes;
  };

  static std::optional<Name> parse_name(std::string_view text);

  std::array<Limit, kMostLimits> limits_{};  // In the order of their UUIDs.
  int count_ = 0;
  Name container_{};
};

}  // namespace gpushare::limiter

#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/check.h"

namespace gpushare {

// An expected failure, in one line that names the cause.
struct Error {
  std::string message;

  [[nodiscard]] Error within(std::string_view context) const {
    return {fmt::format("{}: {}", context, message)};
  }
};

template <typename... Args>
[[nodiscard]] Error fail(fmt::format_string<Args...> format, Args&&... args) {
  return {fmt::format(format, std::forward<Args>(args)...)};
}

// A value, or the Error that stands in its place.
template <typename T = void>
class [[nodiscard]] Result {
 public:
  template <typename U = T, typename = std::enable_if_t<std::is_convertible_v<U&&, T>>>
  Result(U&& value)  // NOLINT(google-explicit-constructor,bugprone-forwarding-reference-overload)
      : value_(std::in_place, std::forward<U>(value)) {}
  Result(Error error) : error_(std::move(error)) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return value_.has_value(); }

  T* operator->() {
    GPUSHARE_CHECK(value_);
    return &*value_;
  }
  const T* operator->() const {
    GPUSHARE_CHECK(value_);
    return &*value_;
  }
  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  T&& operator*() && { return std::move(*operator->()); }

  const Error& error() const {
    GPUSHARE_CHECK(!value_);
    return error_;
  }

 private:
  std::optional<T> value_;
  Error error_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return !error_; }

  const Error& error() const {
    GPUSHARE_CHECK(error_);
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

}  // namespace gpushare

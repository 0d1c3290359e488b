#pragma once

#include <optional>
#include <string>

#include "common/result.h"

// Results as text, so that one table can hold both values and failures.
namespace gpushare::test {

template <typename T>
std::string outcome(const Result<T>& result) {
  return result ? fmt::format("{}", *result) : "error: " + result.error().message;
}

template <typename T>
std::optional<T> value_of(const Result<T>& result) {
  return result ? std::optional<T>(*result) : std::nullopt;
}

}  // namespace gpushare::test

#pragma once

#include <string>

#include "common/result.h"

namespace gpushare::kube {

template <typename T>
std::string problem_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

}  // namespace gpushare::kube

#pragma once

#include <string_view>

#include "common/json.h"

namespace gpushare {

// Of our JSON annotations. A new field does not change it; only a change that old readers would misread.
inline constexpr int kFormatVersion = 1;

inline Result<json::View> parse_versioned(json::Parser& parser, std::string_view annotation) {
  Result<json::View> root = parser.parse(annotation);
  if (root && (*root)["version"].integer() != kFormatVersion) {
    return fail("\"version\" must be {}", kFormatVersion);
  }
  return root;
}

}  // namespace gpushare

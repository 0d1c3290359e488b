#pragma once

#include <string>
#include <string_view>

#include "common/result.h"

namespace gpushare::kube {

std::string encode_base64(std::string_view bytes);

// White space is skipped, as the text is often wrapped.
Result<std::string> decode_base64(std::string_view text);

}  // namespace gpushare::kube

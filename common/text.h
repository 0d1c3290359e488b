#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace gpushare {

// Text that is safe on one line of a terminal or a log: control characters and invalid UTF-8 are escaped.
std::string printable(std::string_view text);

// At most `max_bytes` of `text`. What is cut ends between characters, in " ...".
std::string abbreviate(std::string_view text, std::size_t max_bytes);

// UTF-8 with LF line ends, from text as editors and shells save it: with a BOM, as UTF-16, with CRLF.
Result<std::string> normalize_text(std::string_view bytes);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// A whole decimal number with an optional sign, and nothing else.
std::optional<std::int64_t> parse_integer(std::string_view text);

}  // namespace gpushare

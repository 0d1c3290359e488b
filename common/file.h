#pragma once

#include <string>

#include "common/result.h"

namespace gpushare {

// The bytes of a file or pipe. Errors name the path; more than `max_bytes` is one of them.
Result<std::string> read_file(const std::string& path, std::size_t max_bytes);

// The same, as UTF-8 with LF line ends however it was saved.
Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes);

}  // namespace gpushare

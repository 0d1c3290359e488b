#pragma once

#include <string>

#include "cli/options.h"
#include "common/json_text.h"

namespace gpushare::cli {

// The fields as indented JSON or YAML, after the version of the output's format and its `kind`.
std::string document(std::string_view kind, json::Fields fields, Format format);

}  // namespace gpushare::cli

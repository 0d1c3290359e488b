#pragma once

#include <string_view>

namespace gpushare {

std::string_view version();

}  // namespace gpushare

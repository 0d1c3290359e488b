#include "common/program/version.h"

namespace gpushare {

std::string_view version() { return GPUSHARE_VERSION; }

}  // namespace gpushare

#pragma once

#include "common/result.h"

namespace gpushare::cli {

// It needs no cluster, and so has no session and its own flags. argv[0] is the command's name.
Result<> simulate_command(int argc, const char* const* argv);

}  // namespace gpushare::cli

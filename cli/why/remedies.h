#pragma once

#include <string>

#include "scheduler/core/refusal.h"

namespace gpushare::cli {

// What would have to change, given some nodes' refusals for one cause, the smallest shortfall first.
std::string remedy(const scheduler::Refusals& refusals);

}  // namespace gpushare::cli

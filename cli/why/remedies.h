#pragma once

#include <string>

#include "scheduler/core/refusal.h"

namespace gpushare::cli {

// By how much a node falls short, such as "needs 8, has 6 free on one card". Empty where it is no amount.
std::string shortfall(const scheduler::Refusal& refusal);

// What would have to change, given some nodes' refusals for one cause, the smallest shortfall first.
std::string remedy(const scheduler::Refusals& refusals);

}  // namespace gpushare::cli

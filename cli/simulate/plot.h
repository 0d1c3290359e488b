#pragma once

#include <string>
#include <vector>

#include "cli/simulate/comparison.h"

namespace gpushare::simulate {

// An SVG picture of the outcomes' curves: one panel for each figure, and one line for each policy.
std::string plot(const Comparison& comparison, const std::vector<Outcome>& outcomes);

}  // namespace gpushare::simulate

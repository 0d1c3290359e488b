#pragma once

#include "agent/nvml/library.h"
#include "agent/usage/sample.h"

namespace gpushare::nvml {

// What runs on each card now. NVML must be initialised.
agent::Sample take_sample(const Library& nvml);

}  // namespace gpushare::nvml

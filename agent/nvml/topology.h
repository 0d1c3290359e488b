#pragma once

#include <vector>

#include "agent/core/gpu.h"
#include "agent/nvml/library.h"

namespace gpushare::nvml {

// Fills in each card's NUMA node and its links to the others, as far as the driver tells them.
void read_topology(const Library& nvml, std::vector<agent::Gpu>& gpus);

}  // namespace gpushare::nvml

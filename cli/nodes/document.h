#pragma once

#include <string>
#include <vector>

#include "cli/cluster/occupancy.h"
#include "cli/options.h"

namespace gpushare::cli {

std::string nodes_as_document(const std::vector<Occupancy>& nodes, Format format);

}  // namespace gpushare::cli

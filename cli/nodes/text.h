#pragma once

#include <string>
#include <vector>

#include "cli/cluster/occupancy.h"
#include "cli/session.h"

namespace gpushare::cli {

// A row for each card; then the links, what is amiss, and the totals.
std::string nodes_as_text(const std::vector<Occupancy>& nodes, const Session& session);

}  // namespace gpushare::cli

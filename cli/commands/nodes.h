#pragma once

#include "cli/cluster/occupancy.h"
#include "cli/session.h"

namespace gpushare::cli {

// Shows the nodes that the command line names: as a document, or as `as_text` lays them out.
Result<Answer> show_nodes(Session& session,
                          const std::function<std::string(std::vector<Occupancy>)>& as_text);

}  // namespace gpushare::cli

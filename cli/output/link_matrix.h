#pragma once

#include <string>
#include <vector>

#include "allocator/inventory.h"
#include "cli/output/terminal.h"
#include "common/json_text.h"

namespace gpushare::cli {

// Each card against each, with its NUMA node, as `nvidia-smi topo -m` has it. Empty if neither is known.
std::string link_matrix(const std::vector<Card>& cards, const Terminal& terminal);

json::Text link_list(const Card& card);

}  // namespace gpushare::cli

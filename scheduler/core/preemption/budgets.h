#pragma once

#include <vector>

#include "scheduler/core/cluster_view.h"

namespace gpushare::scheduler {

// For each of the pods, whether ending it after those before it would overdraw a disruption budget.
std::vector<bool> overdraws_budget(const std::vector<const PodInfo*>& pods, const Catalog& catalog);

}  // namespace gpushare::scheduler

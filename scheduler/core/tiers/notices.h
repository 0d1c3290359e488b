#pragma once

#include <string>

#include "scheduler/core/catalog.h"
#include "scheduler/core/effects.h"

namespace gpushare::scheduler {

// Warns of the units that are skipped, unless the catalog has the policy with the same units already.
void warn_of_skipped_units(const kube::ResourcePolicy& policy, const Catalog& catalog,
                           const std::string& controller, Effects& effects);

}  // namespace gpushare::scheduler

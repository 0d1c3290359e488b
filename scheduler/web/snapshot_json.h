#pragma once

#include <string>

#include "scheduler/web/snapshot.h"

namespace gpushare::scheduler::web {

// In the form that static/snapshot.d.ts describes. The same cluster always gives the same text.
std::string to_json(const Snapshot& snapshot);

}  // namespace gpushare::scheduler::web

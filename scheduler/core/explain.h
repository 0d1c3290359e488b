#pragma once

#include <string>
#include <string_view>

#include "scheduler/core/decide.h"
#include "scheduler/core/preemption/preemption.h"

namespace gpushare::scheduler {

std::string describe(const Refusal& refusal);

// In kube-scheduler's form, "0/3 nodes are available: 1 ..., 2 ...", and then how far a share is from
// fitting.
std::string explain(const NoFit& no_fit);
// A sentence to add to that, with its leading space, or nothing.
std::string explain(const Preemption& preemption);

// The id of the reason that says most about why the pod waits.
std::string_view main_reason(const NoFit& no_fit);

}  // namespace gpushare::scheduler

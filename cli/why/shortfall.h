#pragma once

#include <string>

#include "scheduler/core/pod_info.h"
#include "scheduler/core/refusal.h"

namespace gpushare::cli {

// By how much a node falls short, such as "needs 8, has 6 free on its best card". Empty where the reason
// says it all.
std::string shortfall(const scheduler::Refusal& refusal, const scheduler::PodInfo& pod);

// An amount of what the refusal is about, as a pod would write it.
std::string amount_of(const scheduler::Refusal& refusal, std::int64_t amount);

}  // namespace gpushare::cli

#pragma once

#include <string>

#include "scheduler/core/inputs.h"
#include "tests/simulation/world.h"

// Lines for the trace of a run.
namespace gpushare::simulation {

std::string narrate(const scheduler::Input& input);
std::string narrate(const scheduler::Effect& effect);
std::string narrate(const Change& change);

}  // namespace gpushare::simulation

#pragma once

#include "scheduler/core/inputs.h"
#include "tests/simulation/stage.h"
#include "tests/simulation/store.h"

// What the scheduler's writes do when they land. Like the real server, it checks preconditions and not fit.
namespace gpushare::simulation {

// The pod as the Binding leaves it.
Pod bound_by(const scheduler::Bind& bind, Pod pod);

scheduler::WriteOutcome land(const scheduler::Bind& bind, Store& store, Stage& stage);
scheduler::WriteOutcome land(const scheduler::SetCondition& update, Store& store, Stage& stage);
scheduler::WriteOutcome land(const scheduler::Evict& eviction, Store& store, Stage& stage);
scheduler::WriteOutcome land(const scheduler::ChooseVolume& choice, Store& store, Stage& stage);

}  // namespace gpushare::simulation

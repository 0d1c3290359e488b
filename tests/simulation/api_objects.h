#pragma once

#include <vector>

#include "kubeclient/api/kinds.h"
#include "tests/simulation/world.h"

// The model's objects, as the scheduler would decode them.
namespace gpushare::simulation {

kube::Kind kind_of(const Object& object);
kube::Object to_api(const Object& object);

// All objects of a kind, with those that the model takes for granted.
std::vector<kube::Object> list(const World& world, kube::Kind kind);

}  // namespace gpushare::simulation

#pragma once

#include <string>
#include <vector>

#include "tests/simulation/world.h"

// Where a pod may go, worked out from scratch each time and as plainly as possible.
namespace gpushare::simulation {

// The pods that hold room, or are to be counted as if they did.
using Tenants = std::vector<Pod>;

Tenants tenants_of(const World& world);

// In MiB. Negative if the card is overfilled, or is held both whole and shared.
int free_on_card(const Node& node, int card, const Tenants& tenants);

// The first hard constraint that keeps the pod off the node, or "". The cards are the pod's own if it has
// any.
std::string obstacle(const Pod& pod, const Node& node, const Tenants& tenants, const World& world);

// The same, but the node must also keep room for other schedulers' nominees that the pod does not outrank.
std::string obstacle_with_nominees(const Pod& pod, const Node& node, Tenants tenants, const World& world);

bool may_evict(const Pod& preemptor, const Pod& victim);

// Without the pods on the node that the preemptor may evict.
Tenants survivors(const Pod& preemptor, const Node& node, Tenants tenants);

}  // namespace gpushare::simulation

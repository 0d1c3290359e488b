#pragma once

#include "agent/core/scene.h"
#include "allocator/policies/policy.h"
#include "common/clock.h"
#include "common/result.h"

// A card for a pod that our scheduler did not place.
namespace gpushare::agent {

// Once the scheduler sees such a pod it counts its share against every card. This is the time left for
// Bindings that it sent before then to land, so that adoption does not take their room.
inline constexpr Duration kAdoptionDelay = std::chrono::milliseconds(500);

struct Adoption {
  Card card;
  kube::StringMap annotations;  // To be written before the pod starts.
};

// The card that another scheduler has recorded, if that has room; else the one that `policy` likes best.
// Room that our scheduler has promised to pods still on their way is not taken.
Result<Adoption> adopt(const Scene& scene, const kube::Pod& pod, const GpuRequest& request,
                       const Policy& policy, WallTime now);

// Tells the pod's owner what happened, and which field to set.
std::string adoption_note(const Card& card);

}  // namespace gpushare::agent

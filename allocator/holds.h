#pragma once

#include <string_view>

#include "kubeclient/api/pod.h"

// The pods that we make ourselves. A hold asks for a shared card as a whole one, so that other schedulers see
// it as taken. A stand-in is never bound: it shows the autoscaler what the waiting shares need.
namespace gpushare {

inline constexpr std::string_view kHoldRole = "hold";
inline constexpr std::string_view kStandInRole = "stand-in";

// The UUID of the card that a hold is for. Empty for any other pod.
std::string_view held_card(const kube::Pod& pod);

inline bool is_hold(const kube::Pod& pod) { return !held_card(pod).empty(); }
bool is_stand_in(const kube::Pod& pod);

}  // namespace gpushare

#pragma once

// What the agent and the limiter agree on.
namespace gpushare::limiter {

// A container's settings are the names of the entries in this folder. Unlike variables, they outlast sudo,
// ssh and `env -i`; unlike a file, they leave nothing on the node to clean up.
//
//   GPU-8f0c…=3072Mi   the limit on the card with that UUID
//   container=5be1…    letters, digits and dashes: the processes that have the same ID share the limits
inline constexpr const char* kSettingsFolder = "/etc/gpushare/limits";
inline constexpr const char* kContainerKey = "container";
inline constexpr const char* kLimitUnit = "Mi";

// The same settings with commas between, for where there is no such folder.
inline constexpr const char* kSettingsVariable = "GPUSHARE_LIMITS";

inline constexpr int kMostLimits = 32;

}  // namespace gpushare::limiter

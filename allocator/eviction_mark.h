#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/clock.h"
#include "kubeclient/api/pod.h"

namespace gpushare {

// A node's agent asks for a pod's eviction by this annotation, and the scheduler evicts the pod. The agent
// itself may not: no admission policy could confine that right to its own node.
struct EvictionMark {
  enum class Reason { kOverShare, kCardLost };

  // The agent renews a mark while its cause lasts. One that it has stopped renewing is void.
  static constexpr std::chrono::seconds kRenewal{30};
  static constexpr std::chrono::seconds kLife{120};

  Reason reason = Reason::kOverShare;
  std::string message;  // With the figures, for the pod's owner.
  WallTime time;        // When it was set or last renewed.

  // One from the future would last too long.
  bool younger_than(std::chrono::seconds age, WallTime now) const { return abs(now - time) < age; }

  bool operator==(const EvictionMark&) const = default;
};

// As the annotation spells it: "OverShare" or "CardLost".
std::string_view name_of(EvictionMark::Reason reason);

// Nothing if the mark is missing or unreadable, or came along in a copy of another pod's manifest.
std::optional<EvictionMark> read_eviction_mark(const kube::Pod& pod);
std::string eviction_mark_annotation(const kube::Pod& pod, const EvictionMark& mark);

}  // namespace gpushare

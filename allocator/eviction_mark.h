#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kubeclient/api/pod.h"

namespace gpushare {

// A node's agent asks for a pod's eviction by this annotation, and the scheduler evicts the pod. The agent
// itself may not: no admission policy could confine that right to its own node.
struct EvictionMark {
  enum class Reason { kOverShare, kCardLost };

  Reason reason = Reason::kOverShare;
  std::string message;  // With the figures, for the pod's owner.

  bool operator==(const EvictionMark&) const = default;
};

// As the annotation spells it: "OverShare" or "CardLost".
std::string_view name_of(EvictionMark::Reason reason);

// Nothing if the mark is missing or unreadable, or came along in a copy of another pod's manifest.
std::optional<EvictionMark> read_eviction_mark(const kube::Pod& pod);
std::string eviction_mark_annotation(const kube::Pod& pod, const EvictionMark& mark);

}  // namespace gpushare

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "allocator/allocation.h"
#include "common/clock.h"
#include "common/units.h"
#include "kubeclient/api/node.h"

namespace gpushare {

// Of one pod on one card.
struct PodUse {
  MiB used;
  MiB peak;

  bool operator==(const PodUse&) const = default;
};

struct CardUse {
  CardId card;
  MiB stray;                           // Used by processes of no pod that holds this card.
  std::map<std::string, PodUse> pods;  // Those that hold it, by UID.

  MiB used() const;

  bool operator==(const CardUse&) const = default;
};

// What a node's agent has measured, coarsely: it is rewritten only for a change that matters.
struct UsageReport {
  // The agent writes at least this often, as the kubelet does its node's status.
  static constexpr std::chrono::minutes kHeartbeat{5};

  WallTime time;
  std::vector<CardUse> cards;  // Only those with a sure reading.

  // Two heartbeats have been missed, so its agent has stopped.
  bool stale(WallTime now) const { return now - time > kHeartbeat * 5 / 2; }
  const CardUse* find(const std::string& uuid) const;
  std::optional<PodUse> find(const std::string& uuid, const std::string& pod_uid) const;

  bool operator==(const UsageReport&) const = default;
};

// Nothing if the node's annotation is missing or unreadable.
std::optional<UsageReport> read_usage_report(const kube::Node& node);
std::optional<UsageReport> parse_usage_report(std::string_view annotation);
std::string usage_report_annotation(const UsageReport& report);

}  // namespace gpushare

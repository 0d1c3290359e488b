#pragma once

#include <optional>
#include <vector>

#include "agent/usage/marker.h"
#include "agent/usage/reporter.h"

namespace gpushare::agent {

// All that follows from the use of a node's cards, as data. It has no socket, thread or clock.
class Auditor {
 public:
  // Samples come every few seconds. An older one says nothing of the present.
  static constexpr std::chrono::seconds kSampleLife{15};

  struct Findings {
    Accounts accounts;
    std::vector<kube::Event> warnings;
    std::vector<MarkChange> marks;
    std::optional<UsageReport> report;  // To be written to the node.
  };

  explicit Auditor(const EvictionRules& rules) : evictions_(rules) {}

  Findings audit(const kube::Node& node, const std::vector<Card>& cards, const std::vector<kube::Pod>& pods,
                 const Sample& sample, Instant now, WallTime wall_time);

 private:
  std::optional<Peaks> peaks_;
  Reporter reporter_;
  Evictions evictions_;
  Marker marker_;
};

}  // namespace gpushare::agent

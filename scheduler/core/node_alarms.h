#pragma once

#include <string>
#include <unordered_map>

#include "scheduler/core/cluster_view.h"
#include "scheduler/core/effects.h"

namespace gpushare::scheduler {

// "20 booked of its 16", or in MiB where units would hide a part.
std::string describe_booking(const Ledger& ledger, std::size_t slot);

RecordEvent node_warning(const NodeState& node, std::string reason, std::string note, std::string controller);

// Reports, once each, the faults of a node that its operator must mend: cards that cannot be read, and
// cards that somebody else has overfilled.
class NodeAlarms {
 public:
  explicit NodeAlarms(std::string controller) : controller_(std::move(controller)) {}

  void inspect(const ClusterView& view, const std::string& node, Effects& effects);

 private:
  std::string controller_;
  std::unordered_map<std::string, std::string> raised_;
};

}  // namespace gpushare::scheduler

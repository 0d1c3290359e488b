#pragma once

#include <string>

#include "agent/app/cluster.h"
#include "agent/core/notices.h"
#include "agent/core/patches.h"

namespace gpushare::agent {

// Keeps the Node object and its events in step with how the node stands. Use it on one thread.
class Publisher {
 public:
  explicit Publisher(Cluster& cluster) : cluster_(cluster) {}

  // Fails while the node does not yet show what it should.
  Result<> publish(const kube::Node& node, const Standing& standing, const Offer& offer, Instant now);

 private:
  void announce(const kube::Node& node, const Standing& standing);

  Cluster& cluster_;
  Standing announced_;
  std::string last_patch_;
  Instant repeat_at_;
};

}  // namespace gpushare::agent

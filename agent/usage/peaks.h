#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "agent/usage/accounts.h"
#include "allocator/usage_report.h"
#include "kubeclient/api/writes.h"

namespace gpushare::agent {

// The most that each pod has used of each card. A pod has been warned if and only if a peak of its is over
// its share, so the peaks in the node's report are all that a restarted agent needs to remember.
class Peaks {
 public:
  explicit Peaks(const UsageReport& inherited = {});

  // Returns a warning for each pod that is over its share for the first time.
  std::vector<kube::Event> raise(const Accounts& accounts);
  void keep_only(const std::vector<kube::Pod>& pods);

  MiB of(const PodAccount& pod, const Card& card) const;

 private:
  std::set<std::string> warned_among(const Accounts& accounts) const;

  std::map<std::string, std::map<std::string, MiB>> by_pod_and_card_;
};

}  // namespace gpushare::agent

#pragma once

#include <string>
#include <vector>

#include "agent/core/grant.h"

namespace gpushare::agent {

struct Isolation {
  std::string host_folder;  // Empty: no container is isolated.
  std::string library = "/usr/local/lib/libgpushare-limit.so";
};

// Installs the limiter, so that a wrong setting stops the agent and not the first pod.
Result<> prepare(const Isolation& isolation);

// By ACK's labels.
bool asks_for_isolation(const kube::Node& node);

// What holds one container to `share` on each of its cards; nothing where isolation is off. The files are
// restored first, in case the host folder has been emptied.
Result<std::vector<PathPair>> isolating_mounts(const Isolation& isolation, const kube::Node& node,
                                               const std::vector<Card>& cards, MiB share);

}  // namespace gpushare::agent

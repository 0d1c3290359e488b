#pragma once

#include <string>

#include "agent/core/grant.h"

namespace gpushare::agent {

struct Isolation {
  std::string host_folder;  // Empty: no container is isolated.
  std::string library = "/usr/local/lib/libgpushare-limit.so";
};

// Installs the limiter, so that a wrong setting stops the agent and not the first pod.
Result<> prepare(const Isolation& isolation);

// Adds the mounts that hold a container to its share, if it has one and the node's labels ask for that.
// The files are restored first, in case the host folder has been emptied.
Result<Grant> isolate(Grant grant, const Admit& admitted, const kube::Node& node, const Isolation& isolation);

}  // namespace gpushare::agent

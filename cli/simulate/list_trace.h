#pragma once

#include <string_view>

#include "cli/simulate/trace.h"

namespace gpushare::simulate {

// The nodes and pods in what `kubectl get -o json` prints. Pods are taken off their nodes, but for those that
// come with them. Finished pods and our own holds and stand-ins are left out.
Result<Trace> read_list(std::string_view text);

}  // namespace gpushare::simulate

#pragma once

#include <string>

#include "cli/simulate/csv_trace.h"

namespace gpushare::test {

inline constexpr const char* kNodeHeader = "count,cpu_milli,memory_mib,gpu,gpu_gib,model\n";
inline constexpr const char* kPodHeader = "count,cpu_milli,memory_mib,num_gpu,gpu_gib,gpu_spec\n";

// From rows under the headers above.
inline simulate::Trace trace_of(const std::string& nodes, const std::string& pods,
                                const std::string& pod_header = kPodHeader) {
  simulate::Trace trace{.nodes = *simulate::read_csv_nodes(kNodeHeader + nodes, "nodes")};
  trace.pods = *simulate::read_csv_pods(pod_header + pods, "pods", trace.nodes);
  return trace;
}

}  // namespace gpushare::test

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpushare::agent {

// Where a process runs, as far as its cgroup tells. Both are empty for a process of the host.
struct Origin {
  std::string pod_uid;       // Also empty where the kubelet makes no cgroups for pods.
  std::string container_id;  // As the runtime names it.

  bool operator==(const Origin&) const = default;
};

// From the text of /proc/PID/cgroup, for cgroup v1 or v2 and the cgroupfs or systemd driver.
Origin parse_cgroups(std::string_view text);

// Nothing if the process has ended, or is outside our PID namespace.
std::optional<Origin> origin_of(unsigned pid);

}  // namespace gpushare::agent

#pragma once

#include <string>

#include "common/result.h"

namespace gpushare::agent {

// Where a container has the limiter.
inline constexpr std::string_view kLimiterInContainer = "/etc/gpushare/libgpushare-limit.so";

// The limiter's files on the node.
struct Installation {
  std::string library;
  std::string preload_list;  // For /etc/ld.so.preload.
};

// Copies `library` into a folder of `host_folder` that is named after its content, unless it is there intact.
// No version is ever removed: the kubelet mounts the same paths at each restart of a container, whether or
// not this agent, or any, is still there.
Result<Installation> install_limiter(const std::string& library, const std::string& host_folder);

}  // namespace gpushare::agent

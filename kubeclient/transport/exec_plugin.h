#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "common/clock.h"
#include "common/result.h"
#include "kubeclient/transport/cluster_config.h"

namespace gpushare::kube {

struct ExecCredential {
  Credentials credentials;
  std::optional<WallTime> expires;
};

// Blocks until the plugin has answered, its time is up, or `abandoned` is set.
Result<ExecCredential> run_exec_plugin(const ExecPlugin& plugin, const Server& server,
                                       const std::atomic<bool>& abandoned);

Result<ExecCredential> parse_exec_credential(std::string_view output, std::string_view api_version);

}  // namespace gpushare::kube

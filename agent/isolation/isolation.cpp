#include "agent/isolation/isolation.h"

#include <random>

#include "agent/isolation/installation.h"
#include "agent/limiter/names.h"

namespace gpushare::agent {
namespace {

// The containers of a pod share /dev/shm, and with hostIPC so do pods; the ID keeps their ledgers apart.
std::string new_container_id() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

PathPair limiter_setting(std::string_view key, std::string_view value) {
  return {"/dev/null", fmt::format("{}/{}={}", limiter::kSettingsFolder, key, value)};
}

}  // namespace

Result<> prepare(const Isolation& isolation) {
  const auto& [folder, library] = isolation;
  if (folder.empty()) return {};
  if (!folder.starts_with('/')) return fail("--isolation-folder takes an absolute path, not \"{}\"", folder);
  const Result<Installation> installed = install_limiter(library, folder);
  return installed ? Result<>() : installed.error().within("cannot install the limiter");
}

bool asks_for_isolation(const kube::Node& node) {
  const auto& labels = node.meta.labels;
  return labels.get("ack.node.gpu.schedule") == "cgpu" && labels.get("cgpu.disable.isolation") != "true";
}

Result<std::vector<PathPair>> isolating_mounts(const Isolation& isolation, const kube::Node& node,
                                               const std::vector<Card>& cards, MiB share) {
  if (isolation.host_folder.empty() || !asks_for_isolation(node)) return std::vector<PathPair>();
  if (std::ssize(cards) > limiter::kMostLimits) {
    return fail("an isolated container can have {} cards, not {}", limiter::kMostLimits, cards.size());
  }
  const Result<Installation> installed = install_limiter(isolation.library, isolation.host_folder);
  if (!installed) return installed.error().within("cannot install the limiter");

  // Not LD_PRELOAD: the pod's own would replace it, and musl reads it too and dies of a library for glibc.
  std::vector<PathPair> mounts = {{installed->library, std::string(kLimiterInContainer)},
                                  {installed->preload_list, "/etc/ld.so.preload"},
                                  limiter_setting(limiter::kContainerKey, new_container_id())};
  for (const Card& card : cards) {
    mounts.push_back(limiter_setting(card.uuid, fmt::format("{}{}", share.count(), limiter::kLimitUnit)));
  }
  return mounts;
}

}  // namespace gpushare::agent

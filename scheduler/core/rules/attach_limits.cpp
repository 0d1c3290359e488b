#include <algorithm>
#include <set>

#include "scheduler/core/rules/rules.h"
#include "scheduler/core/volumes/claims.h"

namespace gpushare::scheduler {
namespace {

constexpr Reason kTooManyVolumes{
    "attach_limit",
    "node(s) exceed max volume count",
    {.on_node = kPodRemoved, .anywhere = kClaimsOrVolumes | kStorageSetup | kAttachments}};

std::vector<kube::Disk> disks_of(const kube::Pod& pod, const Catalog& catalog) {
  std::vector<kube::Disk> disks = pod.spec->inline_disks;
  for (const kube::ClaimUse& use : pod.spec->claims) {
    const kube::Claim* claim = find_claim(pod, use, catalog);
    if (claim == nullptr) continue;
    if (const auto* volume = catalog.find<kube::Volume>(claim->volume_name)) {
      if (volume->disk) disks.push_back(*volume->disk);
    } else if (const auto* storage_class = catalog.find<kube::StorageClass>(claim->wants.storage_class)) {
      // A volume that is yet to be made takes a slot too.
      disks.push_back(storage_class->disk);
      disks.back().handle = "claim:" + claim->meta.full_name();
    }
  }
  return disks;
}

void add_handles(const std::vector<kube::Disk>& disks, std::string_view driver, const kube::CsiNode& node,
                 std::set<std::string>& handles) {
  for (const kube::Disk& disk : disks) {
    const bool through_csi =
        disk.in_tree_plugin.empty() ||
        std::ranges::find(node.migrated_plugins, disk.in_tree_plugin) != node.migrated_plugins.end();
    if (through_csi && disk.driver == driver) handles.insert(disk.handle);
  }
}

class AttachLimitsCheck final : public Check {
 public:
  AttachLimitsCheck(std::vector<kube::Disk> wanted, const Catalog& catalog)
      : wanted_(std::move(wanted)), catalog_(catalog) {
    catalog.for_each<kube::VolumeAttachment>([&](const kube::VolumeAttachment& attachment) {
      const auto* volume = catalog.find<kube::Volume>(attachment.volume_name);
      if (volume != nullptr && volume->disk && volume->disk->in_tree_plugin.empty()) {
        attached_[attachment.node_name].push_back({attachment.attacher, volume->disk->handle});
      }
    });
  }

  void judge(const NodeState& node, Refusals& refusals) const override {
    const auto* csi = catalog_.find<kube::CsiNode>(node.name());
    if (csi == nullptr) return;
    for (const auto& [driver, limit] : csi->attach_limits) {
      std::set<std::string> added;
      add_handles(wanted_, driver, *csi, added);
      if (added.empty()) continue;

      std::set<std::string> taken;
      for (const PodInfo* other : node.pods())
        add_handles(disks_of(*other->object, catalog_), driver, *csi, taken);
      std::erase_if(added, [&](const std::string& handle) { return taken.contains(handle); });
      // A volume stays attached for a while after its pod has gone.
      if (const auto found = attached_.find(node.name()); found != attached_.end()) {
        add_handles(found->second, driver, *csi, taken);
      }
      if (!added.empty() && std::ssize(added) + std::ssize(taken) > limit) {
        refusals.push_back({.reason = &kTooManyVolumes,
                            .wanted = std::ssize(added),
                            .available = limit - std::ssize(taken),
                            .eviction_may_help = true});
        return;
      }
    }
  }

 private:
  std::vector<kube::Disk> wanted_;
  const Catalog& catalog_;
  std::unordered_map<std::string_view, std::vector<kube::Disk>> attached_;
};

}  // namespace

std::unique_ptr<Check> attach_limits_rule(const PodInfo& pod, const ClusterView& view) {
  std::vector<kube::Disk> wanted = disks_of(*pod.object, view.catalog());
  if (wanted.empty()) return nullptr;
  return std::make_unique<AttachLimitsCheck>(std::move(wanted), view.catalog());
}

}  // namespace gpushare::scheduler

#include "kubeclient/api/decode_disk.h"

#include <algorithm>
#include <array>

#include "common/text.h"

namespace gpushare::kube {
namespace {

struct Migration {
  std::string_view source;
  std::string_view handle_field;
  std::string_view plugin;
  std::string_view driver;
  bool only_where_listed = false;
};

// The in-tree plugins whose volumes kube-scheduler counts under a CSI driver.
constexpr std::array<Migration, 5> kMigrations = {{
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com", true},
}};

bool is_read_only(json::View disk) { return disk["readOnly"].boolean().value_or(false); }

}  // namespace

std::optional<Disk> decode_in_tree_disk(json::View source) {
  for (const Migration& migration : kMigrations) {
    if (const json::View disk = source[migration.source]) {
      return Disk{std::string(migration.driver), disk[migration.handle_field].string(),
                  std::string(migration.plugin)};
    }
  }
  return std::nullopt;
}

void decode_exclusive_disks(json::View source, std::vector<ExclusiveDisk>& disks) {
  if (const json::View disk = source["awsElasticBlockStore"]) {
    disks.push_back({.id = "ebs/" + disk["volumeID"].string(), .read_only = false});
  }
  if (const json::View disk = source["gcePersistentDisk"]) {
    disks.push_back({"gce/" + disk["pdName"].string(), is_read_only(disk)});
  }
  if (const json::View disk = source["iscsi"])
    disks.push_back({"iscsi/" + disk["iqn"].string(), is_read_only(disk)});
  // Two RBD images are the same if they have any monitor in common.
  const json::View rbd = source["rbd"];
  for (const json::View monitor : rbd["monitors"].items()) {
    disks.push_back({fmt::format("rbd/{}/{}/{}", monitor.text(), rbd["pool"].text(), rbd["image"].text()),
                     is_read_only(rbd)});
  }
}

Disk disk_made_by(std::string_view provisioner) {
  for (const Migration& migration : kMigrations) {
    if (migration.plugin == provisioner) {
      return {.driver = std::string(migration.driver), .in_tree_plugin = std::string(provisioner)};
    }
  }
  return {.driver = std::string(provisioner)};
}

std::vector<std::string> migrated_plugins(std::string_view listed) {
  const std::vector<std::string_view> names = split(listed, ",");
  std::vector<std::string> plugins;
  for (const Migration& migration : kMigrations) {
    if (!migration.only_where_listed || std::ranges::find(names, migration.plugin) != names.end()) {
      plugins.emplace_back(migration.plugin);
    }
  }
  return plugins;
}

}  // namespace gpushare::kube

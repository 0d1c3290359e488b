#pragma once

#include <optional>
#include <vector>

#include "common/json.h"
#include "kubeclient/api/disk.h"

namespace gpushare::kube {

// `source` is one of a pod's volumes, or a PersistentVolume's spec.
std::optional<Disk> decode_in_tree_disk(json::View source);
void decode_exclusive_disks(json::View source, std::vector<ExclusiveDisk>& disks);

Disk disk_made_by(std::string_view provisioner);

// The in-tree plugins that count under a CSI driver on a node whose CSINode lists these.
std::vector<std::string> migrated_plugins(std::string_view listed);

}  // namespace gpushare::kube

#pragma once

#include <string>

namespace gpushare::kube {

// A volume as its CSI driver knows it, which takes one of the node's attachment slots.
struct Disk {
  std::string driver;
  std::string handle;
  // For a volume in the form of an in-tree plugin: it counts only on nodes that have migrated that plugin.
  std::string in_tree_plugin;

  bool operator==(const Disk&) const = default;
};

// A disk written into a pod's spec, which two pods of one node cannot share unless both only read.
struct ExclusiveDisk {
  std::string id;
  bool read_only = false;

  bool operator==(const ExclusiveDisk&) const = default;
};

}  // namespace gpushare::kube

#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/core/gpu.h"
#include "agent/core/verdict.h"

namespace gpushare::agent {

// How the container runtime is told of the cards.
struct Delivery {
  enum class Mode { kEnvironment, kVolumeMounts, kCdi };

  Mode mode = Mode::kEnvironment;
  std::string cdi_kind = "nvidia.com/gpu";
  std::string device_folder = "/dev";  // On the host. Empty: pass no device nodes.
};

struct PathPair {
  std::string on_host;
  std::string in_container;
  bool writable = false;  // Of a mount.

  bool operator==(const PathPair&) const = default;
};

// What one container gets.
struct Grant {
  std::map<std::string, std::string> variables;
  std::vector<PathPair> mounts;
  // Named to the kubelet, they stay open when the static CPU policy rewrites the container's cgroup.
  // Not every node has them all.
  std::vector<PathPair> device_nodes;
  std::vector<std::string> cdi_devices;
};

Grant make_grant(const Admit& admitted, const std::vector<Gpu>& gpus, const kube::Node& node,
                 const Delivery& delivery);

}  // namespace gpushare::agent

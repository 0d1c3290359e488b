#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "allocator/names.h"
#include "kubeclient/api/pod.h"

// The node's pods, as the kubelet lists them.
namespace gpushare::agent {

// Those that reach a container through a device plugin.
inline constexpr std::array kDeviceResources = {names::kGpuMemory, names::kFineShares, names::kWholeGpu};

struct ListedDevice {
  std::string resource;  // One of kDeviceResources.
  std::string id;
};

struct ListedContainer {
  std::string name;
  std::vector<ListedDevice> devices;
};

// A pod that the kubelet has begun to admit. The kubelet tells neither its UID nor its ordinary init
// containers.
struct ListedPod {
  std::string ns;
  std::string name;
  std::vector<ListedContainer> containers;

  bool is(const kube::Pod& pod) const { return name == pod.meta.name && ns == pod.meta.ns; }
  bool shows_served(const kube::Container& container, std::string_view resource) const;
  std::vector<std::string> ids_of(std::string_view resource) const;
};

using Roster = std::vector<ListedPod>;

const ListedPod* find_listed(const Roster& roster, const kube::Pod& pod);

}  // namespace gpushare::agent

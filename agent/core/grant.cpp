#include "agent/core/grant.h"

#include "allocator/demand.h"
#include "allocator/names.h"

namespace gpushare::agent {
namespace {

constexpr std::string_view kMountedDevices = "/var/run/nvidia-container-devices";

std::vector<PathPair> device_nodes_of(std::optional<int> minor, std::string_view folder) {
  if (!minor || folder.empty()) return {};
  std::vector<PathPair> nodes;
  for (const std::string& suffix :
       std::vector<std::string>{std::to_string(*minor), "ctl", "-uvm", "-uvm-tools", "-modeset"}) {
    nodes.push_back({fmt::format("{}/nvidia{}", folder, suffix), "/dev/nvidia" + suffix});
  }
  return nodes;
}

std::map<std::string, std::string> aliyun_variables(const Admit& admitted, std::int64_t units,
                                                    const kube::Node& node) {
  const std::int64_t pod_total = demand_of(admitted.pod).resources.get(names::kGpuMemory);
  std::map<std::string, std::string> variables = {
      {std::string(names::kAliyunIndex), std::to_string(admitted.card.index)},
      {std::string(names::kAliyunCardSize), std::to_string(to_whole_units(admitted.card.memory))},
      {std::string(names::kAliyunPodTotal), std::to_string(pod_total)},
      {"ALIYUN_COM_GPU_MEM_CONTAINER", std::to_string(units)}};
  if (node.meta.labels.get("cgpu.disable.isolation") == "true") variables["CGPU_DISABLE"] = "true";
  return variables;
}

}  // namespace

Grant make_grant(const Admit& admitted, std::int64_t units, std::optional<int> minor, const kube::Node& node,
                 const Delivery& delivery) {
  Grant grant{.variables = aliyun_variables(admitted, units, node)};
  std::string& visible = grant.variables[std::string(names::kVisibleDevices)];
  const std::string& uuid = admitted.card.uuid;
  switch (delivery.mode) {
    case Delivery::Mode::kEnvironment:
      visible = uuid;
      grant.device_nodes = device_nodes_of(minor, delivery.device_folder);
      break;
    case Delivery::Mode::kVolumeMounts:
      visible = kMountedDevices;
      grant.mounts = {{"/dev/null", fmt::format("{}/{}", kMountedDevices, uuid)}};
      grant.device_nodes = device_nodes_of(minor, delivery.device_folder);
      break;
    case Delivery::Mode::kCdi:
      // CUDA's images preset "all". The device nodes come with the CDI specification.
      visible = "void";
      grant.cdi_devices = {fmt::format("{}={}", delivery.cdi_kind, uuid)};
      break;
  }
  return grant;
}

}  // namespace gpushare::agent

#include "agent/nvml/topology.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace gpushare::nvml {
namespace {

using PciAddress = std::tuple<unsigned, unsigned, unsigned>;

PciAddress address_in(const PciInfo& pci) { return {pci.domain, pci.bus, pci.device}; }

// One card's end of things.
struct Port {
  agent::Gpu* gpu;
  Device* device;
  std::optional<PciAddress> address;
  // For each NVLink that is up. A switch need not tell its address.
  std::vector<std::optional<PciAddress>> far_ends;

  int nvlinks_to(const Port& peer) const {
    return peer.address ? static_cast<int>(std::ranges::count(far_ends, peer.address)) : 0;
  }

  int nvlinks_to_none_of(const std::vector<Port>& ports) const {
    auto count = static_cast<int>(far_ends.size());
    for (const Port& peer : ports) count -= nvlinks_to(peer);
    return count;
  }
};

Port read_port(const Library& nvml, agent::Gpu& gpu, Device* device) {
  Port port{&gpu, device};
  PciInfo pci{};
  if (succeeds(nvml.pci, device, &pci)) port.address = address_in(pci);
  for (unsigned link = 0; link < kMostNvLinks; ++link) {
    unsigned state = 0;
    if (!succeeds(nvml.link_state, device, link, &state) || state != kLinkEnabled) continue;
    const bool told = succeeds(nvml.link_remote, device, link, &pci);
    port.far_ends.push_back(told ? std::optional(address_in(pci)) : std::nullopt);
  }
  return port;
}

// A card that is as near to several nodes has none of its own.
std::optional<int> read_numa_node(const Library& nvml, Device* device) {
  unsigned long nodes = 0;
  if (!succeeds(nvml.memory_affinity, device, 1U, &nodes, kNumaScope) || !std::has_single_bit(nodes)) {
    return std::nullopt;
  }
  return std::countr_zero(nodes);
}

PciePath read_pcie_path(const Library& nvml, Device* one, Device* other) {
  Ancestor ancestor{};
  if (!succeeds(nvml.common_ancestor, one, other, &ancestor)) return PciePath::kUnknown;
  switch (ancestor) {
    case kBoard:
      return PciePath::kBoard;
    case kOneSwitch:
      return PciePath::kSwitch;
    case kSeveralSwitches:
      return PciePath::kSwitches;
    case kHostBridge:
      return PciePath::kHostBridge;
    case kNumaNode:
      return PciePath::kNumaNode;
    case kSystem:
      return PciePath::kSystem;
  }
  return PciePath::kUnknown;
}

Link read_link(const Library& nvml, const Port& from, const Port& to, const std::vector<Port>& ports) {
  Link link{.peer = to.gpu->index,
            .nvlinks = from.nvlinks_to(to),
            .pcie = read_pcie_path(nvml, from.device, to.device)};
  // Links that end at no card may also lead to a CPU, or to a switch that does not join these two.
  const int outward = std::min(from.nvlinks_to_none_of(ports), to.nvlinks_to_none_of(ports));
  unsigned status = 0;
  if (link.nvlinks == 0 && outward > 0 &&
      succeeds(nvml.pair_status, from.device, to.device, kOverNvLink, &status) && status == kPairCapable) {
    link.nvlinks = outward;
    link.through_nvswitch = true;
  }
  return link;
}

}  // namespace

void read_topology(const Library& nvml, std::vector<agent::Gpu>& gpus) {
  std::vector<Port> ports;
  for (agent::Gpu& gpu : gpus) {
    Device* device = nullptr;
    if (gpu.mig || nvml.device(static_cast<unsigned>(gpu.index), &device) != kSuccess) continue;
    gpu.numa_node = read_numa_node(nvml, device);
    ports.push_back(read_port(nvml, gpu, device));
  }
  for (const Port& from : ports) {
    for (const Port& to : ports) {
      if (&from == &to) continue;
      if (const Link link = read_link(nvml, from, to, ports); link.strength() > 0)
        from.gpu->links.push_back(link);
    }
  }
}

}  // namespace gpushare::nvml

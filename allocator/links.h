#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpushare {

// What lies between two cards on the PCIe tree, from the farthest to the nearest.
enum class PciePath : std::uint8_t { kUnknown, kSystem, kNumaNode, kHostBridge, kSwitches, kSwitch, kBoard };

// How a card reaches another of its node.
struct Link {
  int peer = 0;  // The other card's index.
  int nvlinks = 0;
  bool through_nvswitch = false;
  PciePath pcie = PciePath::kUnknown;

  // Higher is faster. Any NVLink beats any PCIe path, and traffic that has one does not use the other.
  int strength() const { return nvlinks > 0 ? kOneNvlink * nvlinks : static_cast<int>(pcie); }

  bool operator==(const Link&) const = default;

  static constexpr int kOneNvlink = 100;
};

// In the words of `nvidia-smi topo`, such as "NV4 PHB" or "SYS". NVS12 is 12 NVLinks through a switch, and
// BRD is one board.
std::string link_text(const Link& link);
// Words that it does not know are passed over.
Link parse_link(int peer, std::string_view text);

}  // namespace gpushare

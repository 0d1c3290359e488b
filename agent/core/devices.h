#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/core/tenants.h"
#include "allocator/inventory.h"

// The kubelet counts devices, so each GiB of a card is offered as one.
namespace gpushare::agent {

// "<uuid>-_-<unit>", as Aliyun's plugin writes it. The kubelet keeps a pod over a restart only if the same
// IDs are on offer again, so this form lets one plugin take over from the other.
struct DeviceId {
  std::string uuid;
  std::int64_t unit = 0;

  static std::optional<DeviceId> parse(std::string_view text);
  std::string text() const;

  bool operator==(const DeviceId&) const = default;
};

struct Device {
  std::string id;
  bool healthy = true;

  bool operator==(const Device&) const = default;
};

std::vector<DeviceId> held_ids(const Roster& roster);

// An ID that is `held` stays on offer when its card has shrunk, or its pod would not survive a restart of
// the kubelet.
std::vector<Device> offered_devices(const std::vector<Card>& cards, const std::vector<DeviceId>& held);

// The IDs from which the kubelet is about to pick for one container.
struct Choice {
  std::vector<std::string> available;
  std::vector<std::string> required;  // Reused from an init container. They are among those available.
  std::int64_t units = 0;
};

// IDs of the pod's own card, so that a broken card takes only its own pods' IDs with it. Where they do not
// suffice the kubelet adds others.
std::vector<std::string> preferred_ids(const Choice& choice, std::string_view uuid);

}  // namespace gpushare::agent

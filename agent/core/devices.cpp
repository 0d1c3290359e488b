#include "agent/core/devices.h"

#include <algorithm>
#include <set>

#include "allocator/gpu_request.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

constexpr std::string_view kIdSeparator = "-_-";

}  // namespace

std::optional<DeviceId> DeviceId::parse(std::string_view text) {
  const std::size_t cut = text.rfind(kIdSeparator);
  if (cut == std::string_view::npos) return std::nullopt;
  const DeviceId id{std::string(text.substr(0, cut)),
                    parse_integer(text.substr(cut + kIdSeparator.size())).value_or(-1)};
  if (id.unit < 0 || id.text() != text) return std::nullopt;
  return id;
}

std::string DeviceId::text() const { return fmt::format("{}{}{}", uuid, kIdSeparator, unit); }

std::vector<DeviceId> held_ids(const Roster& roster) {
  std::vector<DeviceId> held;
  for (const ListedPod& pod : roster) {
    for (const ListedContainer& container : pod.containers) {
      for (const std::string& text : container.device_ids) {
        if (std::optional<DeviceId> id = DeviceId::parse(text)) held.push_back(*std::move(id));
      }
    }
  }
  return held;
}

std::vector<Device> offered_devices(const std::vector<Card>& cards, const std::vector<DeviceId>& held) {
  std::vector<Device> devices;
  for (const Card& card : cards) {
    std::set<std::int64_t> units;
    for (std::int64_t unit = 0; unit < to_whole_units(card.memory); ++unit) units.insert(unit);
    for (const DeviceId& id : held) {
      if (id.uuid == card.uuid) units.insert(id.unit);
    }
    for (const std::int64_t unit : units) devices.push_back({DeviceId{card.uuid, unit}.text(), card.healthy});
  }
  return devices;
}

std::vector<std::string> preferred_ids(const Choice& choice, std::string_view uuid) {
  // Lowest first, as the highest are those that a larger reserve would take away.
  std::set<std::int64_t> own;
  for (const std::string& text : choice.available) {
    const bool required = std::ranges::find(choice.required, text) != choice.required.end();
    const std::optional<DeviceId> id = DeviceId::parse(text);
    if (id && id->uuid == uuid && !required) own.insert(id->unit);
  }
  std::vector<std::string> preferred = choice.required;
  for (const std::int64_t unit : own) {
    if (std::ssize(preferred) < choice.units) preferred.push_back(DeviceId{std::string(uuid), unit}.text());
  }
  return preferred;
}

}  // namespace gpushare::agent

#include "agent/core/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gpushare::agent {
namespace {

// What a program's own bug raises, such as a bad address. NVIDIA's plugin ignores the same ones.
constexpr std::array<std::uint64_t, 6> kApplicationXids = {13, 31, 43, 45, 68, 109};
// Uncorrectable memory errors (48, 95), NVLink (74), a fall off the bus (79) and the firmware (119, 120).
constexpr std::array<std::uint64_t, 6> kHardwareXids = {48, 74, 79, 95, 119, 120};

}  // namespace

void Health::surveyed(const std::vector<Gpu>& answering, Instant now) {
  for (const Gpu& gpu : answering) known_[gpu.uuid] = gpu;
  for (const auto& [uuid, gpu] : known_) {
    if (std::ranges::find(answering, uuid, &Gpu::uuid) == answering.end()) {
      blame(uuid, "it does not answer the driver", now);
    }
  }
  std::erase_if(faults_, [&](const auto& fault) { return now - fault.second.last_seen >= quiet_period_; });
  std::erase_if(last_hardware_xids_, [&](const auto& xid) { return now - xid.second >= quiet_period_; });
}

void Health::raised(const Xid& xid, Instant now) {
  if (std::ranges::find(kApplicationXids, xid.number) != kApplicationXids.end()) return;
  if (!xid.uuid.empty() && std::ranges::count(kHardwareXids, xid.number) > 0)
    last_hardware_xids_[xid.uuid] = now;
  const std::string cause = fmt::format("the driver raised XID {}", xid.number);
  if (!xid.uuid.empty()) return blame(xid.uuid, cause, now);
  for (const auto& [uuid, gpu] : known_) blame(uuid, cause + " and named no card", now);
}

// The first cause is kept, as later ones tend to follow from it.
void Health::blame(const std::string& uuid, std::string cause, Instant now) {
  faults_.try_emplace(uuid, Fault{.cause = std::move(cause)}).first->second.last_seen = now;
}

std::vector<Gpu> Health::gpus() const {
  std::vector<Gpu> gpus;
  for (const auto& [uuid, gpu] : known_) {
    gpus.push_back(gpu);
    if (const auto fault = faults_.find(uuid); fault != faults_.end())
      gpus.back().fault = fault->second.cause;
  }
  std::ranges::sort(gpus, {}, [](const Gpu& gpu) { return std::tie(gpu.index, gpu.uuid); });
  return gpus;
}

std::vector<std::string> Health::with_hardware_faults() const {
  std::vector<std::string> uuids;
  uuids.reserve(last_hardware_xids_.size());
  for (const auto& [uuid, time] : last_hardware_xids_) uuids.push_back(uuid);
  return uuids;
}

}  // namespace gpushare::agent

// A stand-in for NVIDIA's management library, for tests and demos.
//
//   FAKE_NVML_GPUS=15360,46068   the cards, by their MiB
//   FAKE_NVML_SEED=1             another seed gives other UUIDs
//   FAKE_NVML_FAULTS=FOLDER      files there take effect while the program runs:
//     init      holds the code with which initialisation fails
//     lost-N    card N has fallen off the bus
//     mig-N     card N is in MIG mode
//     xid-N     holds an XID, which is raised once on card N; the file is then removed

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "agent/nvml/api.h"

namespace gpushare::nvml {

struct Device {
  unsigned index;
  unsigned long long bytes;
};

struct EventSet {
  std::set<Device*> devices;
};

namespace {

constexpr unsigned long long kKeptByDriver = 444ULL << 20;

std::vector<Device> cards;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path fault_file(const std::string& name) {
  const std::string folder = setting("FAKE_NVML_FAULTS");
  return folder.empty() ? "" : folder + "/" + name;
}

std::filesystem::path fault_file(const std::string& kind, const Device& card) {
  return fault_file(kind + "-" + std::to_string(card.index));
}

std::optional<unsigned> number_in(const std::filesystem::path& file) {
  unsigned number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

Code reach(const Device* card) { return exists(fault_file("lost", *card)) ? kGpuIsLost : kSuccess; }

Code copy_text(const Device* card, const std::string& text, char* buffer, unsigned size) {
  if (text.size() >= size) return kInsufficientSize;
  buffer[text.copy(buffer, size)] = '\0';
  return reach(card);
}

}  // namespace

extern "C" {

Code nvmlInit_v2() {
  if (const std::optional<unsigned> code = number_in(fault_file("init"))) return static_cast<Code>(*code);
  cards.clear();
  std::istringstream sizes(setting("FAKE_NVML_GPUS"));
  for (std::string size; std::getline(sizes, size, ',');) {
    const unsigned long long mib = std::strtoull(size.c_str(), nullptr, 10);
    if (mib == 0) return kInvalidArgument;
    cards.push_back({static_cast<unsigned>(cards.size()), mib << 20});
  }
  return kSuccess;
}

Code nvmlShutdown() { return kSuccess; }

const char* nvmlErrorString(Code code) {
  if (code == kInvalidArgument) return "Invalid Argument";
  return code == kGpuIsLost ? "GPU is lost" : "Unknown Error";
}

Code nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(cards.size());
  return kSuccess;
}

Code nvmlDeviceGetHandleByIndex_v2(unsigned index, Device** device) {
  if (index >= cards.size()) return kInvalidArgument;
  *device = &cards[index];
  return reach(*device);
}

Code nvmlDeviceGetUUID(Device* device, char* uuid, unsigned size) {
  std::string text(40, '\0');
  const auto seed = static_cast<unsigned>(std::strtoul(setting("FAKE_NVML_SEED").c_str(), nullptr, 10));
  std::snprintf(text.data(), text.size() + 1, "GPU-%08x-0000-4000-8000-%012x", seed, device->index);
  return copy_text(device, text, uuid, size);
}

Code nvmlSystemGetDriverVersion(char* version, unsigned size) {
  return std::snprintf(version, size, "000.stand-in") < static_cast<int>(size) ? kSuccess : kInsufficientSize;
}

Code nvmlDeviceGetName(Device* device, char* name, unsigned size) {
  return copy_text(device, "Stand-in " + std::to_string(device->bytes >> 30) + " GiB", name, size);
}

// In reverse, to catch code that takes an index for a minor number.
Code nvmlDeviceGetMinorNumber(Device* device, unsigned* minor) {
  *minor = static_cast<unsigned>(cards.size()) - 1 - device->index;
  return reach(device);
}

Code nvmlDeviceGetMemoryInfo(Device* device, Memory* memory) {
  *memory = {.total = device->bytes, .free = device->bytes - kKeptByDriver, .used = kKeptByDriver};
  return reach(device);
}

Code nvmlDeviceGetMemoryInfo_v2(Device* device, MemoryV2* memory) {
  if (memory->version != kMemoryV2) return kBadStructVersion;
  *memory = {kMemoryV2, device->bytes, kKeptByDriver, device->bytes - kKeptByDriver, 0};
  return reach(device);
}

Code nvmlDeviceGetMigMode(Device* device, unsigned* current, unsigned* pending) {
  if (!exists(fault_file("mig", *device))) return kNotSupported;
  *current = *pending = kMigEnabled;
  return reach(device);
}

Code nvmlEventSetCreate(EventSet** set) {
  *set = new EventSet;
  return kSuccess;
}

Code nvmlDeviceRegisterEvents(Device* device, unsigned long long types, EventSet* set) {
  if ((types & kXidEvent) != 0) set->devices.insert(device);
  return reach(device);
}

Code nvmlEventSetWait_v2(EventSet* set, Event* event, unsigned milliseconds) {
  for (Device* card : set->devices) {
    if (const std::optional<unsigned> xid = number_in(fault_file("xid", *card))) {
      remove(fault_file("xid", *card));
      *event = {.device = card, .type = kXidEvent, .data = *xid};
      return kSuccess;
    }
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  return kTimeout;
}

Code nvmlEventSetFree(EventSet* set) {
  delete set;
  return kSuccess;
}

}  // extern "C"

}  // namespace gpushare::nvml

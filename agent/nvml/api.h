#pragma once

// The part of NVML's C interface that the agent calls, so that nothing of NVIDIA's is needed to build.
// Only the stand-in library defines these functions; the agent takes their types and loads the real ones.
namespace gpushare::nvml {

enum Code : unsigned {
  kSuccess = 0,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kInsufficientSize = 7,
  kDriverNotLoaded = 9,
  kTimeout = 10,
  kGpuIsLost = 15,
  kVersionMismatch = 18,
  kBadStructVersion = 25,
};

struct Device;
struct EventSet;

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct MemoryV2 {
  unsigned version;
  unsigned long long total;
  unsigned long long reserved;
  unsigned long long free;
  unsigned long long used;
};

struct Event {
  Device* device;
  unsigned long long type;
  unsigned long long data;
  unsigned gpu_instance;
  unsigned compute_instance;
};

inline constexpr unsigned kMemoryV2 = sizeof(MemoryV2) | 2U << 24;
inline constexpr unsigned long long kXidEvent = 0x8;
inline constexpr unsigned kMigEnabled = 1;
inline constexpr unsigned kTextSize = 96;  // For a UUID, a name or a version.

extern "C" {
Code nvmlInit_v2();
Code nvmlShutdown();
const char* nvmlErrorString(Code code);
Code nvmlSystemGetDriverVersion(char* version, unsigned size);

Code nvmlDeviceGetCount_v2(unsigned* count);
Code nvmlDeviceGetHandleByIndex_v2(unsigned index, Device** device);
Code nvmlDeviceGetUUID(Device* device, char* uuid, unsigned size);
Code nvmlDeviceGetName(Device* device, char* name, unsigned size);
Code nvmlDeviceGetMinorNumber(Device* device, unsigned* minor);
Code nvmlDeviceGetMemoryInfo(Device* device, Memory* memory);
Code nvmlDeviceGetMemoryInfo_v2(Device* device, MemoryV2* memory);
Code nvmlDeviceGetMigMode(Device* device, unsigned* current, unsigned* pending);

Code nvmlEventSetCreate(EventSet** set);
Code nvmlDeviceRegisterEvents(Device* device, unsigned long long types, EventSet* set);
Code nvmlEventSetWait_v2(EventSet* set, Event* event, unsigned milliseconds);
Code nvmlEventSetFree(EventSet* set);
}

}  // namespace gpushare::nvml

#pragma once

#include <memory>
#include <string>

#include "agent/nvml/api.h"
#include "common/result.h"

namespace gpushare::nvml {

// NVML's functions, callable while this is alive.
struct Library {
  static Result<Library> load(const std::string& file);

  std::shared_ptr<void> handle;

  decltype(&nvmlInit_v2) init = nullptr;
  decltype(&nvmlShutdown) shutdown = nullptr;
  decltype(&nvmlErrorString) error_string = nullptr;
  decltype(&nvmlSystemGetDriverVersion) driver_version = nullptr;
  decltype(&nvmlDeviceGetCount_v2) count = nullptr;
  decltype(&nvmlDeviceGetHandleByIndex_v2) device = nullptr;
  decltype(&nvmlDeviceGetUUID) uuid = nullptr;
  decltype(&nvmlDeviceGetName) name = nullptr;
  decltype(&nvmlDeviceGetMinorNumber) minor_number = nullptr;
  decltype(&nvmlDeviceGetMemoryInfo) memory = nullptr;
  decltype(&nvmlDeviceGetMigMode) mig_mode = nullptr;
  decltype(&nvmlEventSetCreate) create_event_set = nullptr;
  decltype(&nvmlDeviceRegisterEvents) register_events = nullptr;
  decltype(&nvmlEventSetWait_v2) wait_for_event = nullptr;
  decltype(&nvmlEventSetFree) free_event_set = nullptr;

  // Null in an old driver.
  decltype(&nvmlDeviceGetMemoryInfo_v2) memory_v2 = nullptr;
};

}  // namespace gpushare::nvml

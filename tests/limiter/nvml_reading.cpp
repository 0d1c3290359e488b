// What the agent's NVML code reads, for tools/check-gpu: a line for each card.
//
//   UUID,TOTAL_MIB,USED_MIB,CELSIUS,PROCESSES_MIB,MODEL     -1 for what it could not read

#include <algorithm>

#include "agent/nvml/session.h"

int main() {
  using namespace gpushare;
  const auto session = nvml::Session::open("libnvidia-ml.so.1");
  const nvml::Survey survey =
      session ? (*session)->survey() : nvml::Survey{.trouble = session.error().message};
  if (!survey.trouble.empty()) {
    fmt::print(stderr, "{}\n", survey.trouble);
    return 1;
  }
  for (const agent::CardSample& card : (*session)->sample().cards) {
    const auto gpu = std::ranges::find(survey.gpus, card.uuid, &agent::Gpu::uuid);
    GPUSHARE_CHECK(gpu != survey.gpus.end());
    MiB of_processes(card.processes ? 0 : -1);
    for (const agent::GpuProcess& process : card.processes.value_or(std::vector<agent::GpuProcess>())) {
      of_processes += process.used.value_or(MiB());
    }
    fmt::print("{},{},{},{},{},{}\n", card.uuid, gpu->total.count(), card.used.value_or(MiB(-1)).count(),
               card.celsius ? static_cast<int>(*card.celsius) : -1, of_processes.count(), gpu->model);
  }
}

// Runs every target on its seeds, which include all past findings. It needs no libFuzzer.

#include <cstdio>
#include <filesystem>

#include "common/file.h"
#include "common/units.h"
#include "tests/fuzz/targets.h"

int main() {
  for (const auto& [name, run] : gpushare::fuzz::kTargets) {
    const std::filesystem::path folder = std::filesystem::path(GPUSHARE_FUZZ_SEEDS) / name;
    GPUSHARE_CHECK(!std::filesystem::is_empty(folder));
    for (const std::filesystem::path& seed : std::filesystem::directory_iterator(folder)) {
      fmt::print(stderr, "{}\n", seed.native());
      run(*gpushare::read_file(seed, gpushare::kMaxAmount));
    }
  }
}

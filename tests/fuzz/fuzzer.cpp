// libFuzzer's entry: `fuzzer --TARGET [OPTION...] [FOLDER_OR_FILE...]`. It leaves flags of two dashes to us.

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/fuzz/targets.h"

namespace {

const gpushare::fuzz::Target* chosen_target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  // A limit on CPU time then ends the run as libFuzzer's own limit on wall time would.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  for (const gpushare::fuzz::Target& target : gpushare::fuzz::kTargets) {
    if (*count > 1 && (*arguments)[1] == "--" + std::string(target.name)) chosen_target = &target;
  }
  if (chosen_target != nullptr) return 0;
  std::fputs("fuzzer: name a target first, as in --quantities\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_target->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

#include "agent/limiter/limits.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>

namespace gpushare::limiter {
namespace {

TEST(Limits, RefusesWhatIsNotASetting) {
  for (const char* setting : {"", "=", "GPU-a", "GPU-a=", "GPU-a=Mi", "GPU-a=3072", "GPU-a=3Gi", "GPU-a=-1Mi",
                              "GPU-a=1Mi ", "GPU-a=4294967296Mi", "0=1Mi", "container=", "container=../x"}) {
    EXPECT_FALSE(Limits().add(setting)) << setting;
  }
  EXPECT_FALSE(Limits().add("container=" + std::string(64, 'a')));
}

TEST(Limits, TakesEachCardOnceAndOnlySoMany) {
  Limits limits;
  for (int card = 0; card < kMostLimits; ++card) {
    EXPECT_TRUE(limits.add("GPU-" + std::to_string(card) + "=1Mi"));
    EXPECT_FALSE(limits.add("GPU-0=2Mi"));
  }
  EXPECT_FALSE(limits.add("GPU-a=1Mi"));
}

RC_GTEST_PROP(Limits, GiveACardTheSamePlaceInAnyOrder, (std::uint32_t first_mib, std::uint32_t second_mib)) {
  const std::string first = "GPU-a=" + std::to_string(first_mib) + "Mi";
  const std::string second = "GPU-b=" + std::to_string(second_mib) + "Mi";
  Limits forwards;
  Limits backwards;
  RC_ASSERT(forwards.add(first) && forwards.add(second) && backwards.add(second) && backwards.add(first));
  const Card card = forwards.find("GPU-b").value();
  RC_ASSERT(backwards.find("GPU-b").value() == card);
  RC_ASSERT(backwards.on(card) == second_mib * kMiB);
}

RC_GTEST_PROP(Limits, NeverLetAnIdLeaveItsFolder, (const std::string& id)) {
  Limits limits;
  const bool taken = limits.add("container=" + id);
  RC_ASSERT(limits.container() == (taken ? id : ""));
  RC_ASSERT(!taken || id.find_first_of("/.") == id.npos);
}

}  // namespace
}  // namespace gpushare::limiter

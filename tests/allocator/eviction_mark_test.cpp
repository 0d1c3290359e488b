#include "allocator/eviction_mark.h"

#include <gmock/gmock.h>

#include "tests/support/objects.h"

namespace gpushare::test {
namespace {

std::optional<EvictionMark> mark_on(const PodBuilder& bearer, const std::string& annotation) {
  return read_eviction_mark(*bearer.annotation("gpushare.dev/evict", annotation).build());
}

TEST(EvictionMark, IsReadAsItWasWrittenButOnlyOnItsOwnPod) {
  for (const auto reason : {EvictionMark::Reason::kOverShare, EvictionMark::Reason::kCardLost}) {
    const EvictionMark mark{reason, "it \"uses\"\ntoo much", WallTime(std::chrono::hours(1))};
    const std::string annotation = eviction_mark_annotation(*pod("marked").build(), mark);
    EXPECT_EQ(mark_on(pod("marked"), annotation), mark);
    EXPECT_EQ(mark_on(pod("copy"), annotation), std::nullopt);
  }
}

TEST(EvictionMark, AnythingElseIsNoMark) {
  const auto written = [](int version, std::string_view reason,
                          std::string_view time = "1970-01-01T00:00:00Z") {
    return fmt::format(R"({{"version":{},"podUID":"{}","reason":"{}","time":"{}"}})", version,
                       pod().build()->meta.uid, reason, time);
  };
  EXPECT_EQ(mark_on(pod(), written(1, "CardLost")), EvictionMark{EvictionMark::Reason::kCardLost});
  for (const std::string& annotation : std::vector<std::string>{
           "", "true", "{", written(2, "CardLost"), written(1, "Boredom"), written(1, "CardLost", "")}) {
    EXPECT_EQ(mark_on(pod(), annotation), std::nullopt) << annotation;
  }
}

}  // namespace
}  // namespace gpushare::test

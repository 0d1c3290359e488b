#include "agent/core/adoption.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

PodBuilder stray() { return pod("stray").share(6).scheduler("default-scheduler"); }

TEST(Adoption, ChoosesACardWithRoom) {
  const SceneBuilder asks = SceneBuilder().listing(stray());
  expect_verdicts({
      {"by the policy", asks.running(placed("other", 10, 1)), 6, "stray adopted by GPU-1"},
      {"not a full one", asks.running(placed("other", 11, 0)), 6, "stray adopted by GPU-1"},
      {"not one that is promised", asks.queued(placed("other", 11, 0)), 6, "stray adopted by GPU-1"},
      {"not an unhealthy one", asks.unhealthy(0), 6, "stray adopted by GPU-1"},
      {"not a cordoned one", asks.cordoning(0), 6, "stray adopted by GPU-1"},
      {"whatever waits behind it with no card", asks.queued(pod("other").share(16)), 6,
       "stray adopted by GPU-0"},
      {"none", asks.running(placed("a", 11, 0)).queued(placed("b", 12, 1)), 6,
       "refuse: pod default/stray: it came with no card, and none has room for 6 GiB (the largest free share "
       "is "
       "5): set spec.schedulerName to gpushare-scheduler"},
  });
}

TEST(Adoption, TakesARecordThatIsNotOursAsAWish) {
  const SceneBuilder wishes = SceneBuilder().listing(stray().on("node", 1));
  expect_verdicts({
      {"granted", wishes, 6, "stray adopted by GPU-1"},
      {"for a full card", wishes.running(placed("other", 11, 1)), 6, "stray adopted by GPU-0"},
      {"for no card of this node", SceneBuilder().listing(stray().on("node", 9)), 6,
       "stray adopted by GPU-0"},
      {"another pod's record", SceneBuilder().listing(placed(stray(), 1).uid("copy")), 6,
       "stray adopted by GPU-0"},
  });
}

TEST(Adoption, LeavesARecordThatTheNextCallAccepts) {
  Scene scene = SceneBuilder().listing(placed(stray().on("node", 1), 1).uid("copy")).build();
  const Verdict verdict = judged(scene, 6);
  ASSERT_TRUE(std::holds_alternative<Adopt>(verdict));
  kube::StringMap& annotations = scene.pods.front().meta.annotations;
  for (const auto& [key, value] : std::get<Adopt>(verdict).adoption.annotations) annotations.set(key, value);

  EXPECT_EQ(described(judged(scene, 6)), "stray on GPU-0");
  EXPECT_EQ(annotations.get("ALIYUN_COM_GPU_MEM_IDX"), "0");
}

}  // namespace
}  // namespace gpushare::agent

#include "tests/scheduler/judging.h"

namespace gpushare::test {
namespace {

TEST(CardMemoryRule, JudgesEachCardAlone) {
  const NodeBuilder two = node().cards(2, 16);
  const PodBuilder first = pod("first").share(10).on("node", 0);
  const PodBuilder second = pod("second").share(10).on("node", 1);
  expect_verdicts({
      {"an exact fit", pod().share(6), {two, first, second}, "node card 0"},
      {"gaps do not add up",
       pod().share(8),
       {two, first, second},
       "0/1 nodes are available: 1 Insufficient aliyun.com/gpu-mem on any one card. The pod needs 8 on one "
       "card; the largest "
       "free share is 6, on node node."},
      {"a terminating pod holds its share",
       pod().share(8),
       {two, first, second.terminating()},
       "*share is 6"},
      {"so does another scheduler's", pod().share(8), {two, first, second.scheduler("other")}, "*share is 6"},
      {"a finished one does not", pod().share(8), {two, first, second.phase("Failed")}, "node card 1"},
      {"a share of unknown card", pod().share(8), {two, pod("lost").share(10).on("node")}, "*share is 6"},
      {"a record on a pod that is not bound",
       pod().share(16),
       {two, first, second.with("/spec/nodeName", "null").scheduler("other")},
       "node card 1"},
      {"unequal cards", pod().share(40), {node().inventory({14, 44})}, "node card 1"},
      {"larger than any card", pod().share(20), {two}, "*could hold it even when empty"},
      {"no cards", pod().share(1), {node()}, "*1 Insufficient aliyun.com/gpu-mem."},
  });
}

TEST(CardMemoryRule, NeverSharesACardThatIsHeldWhole) {
  const NodeBuilder both = node().cards(1, 16).offers("nvidia.com/gpu", "1");
  const PodBuilder whole = pod("whole").requests("nvidia.com/gpu", "1");
  expect_verdicts({
      {"a whole card", whole, {both}, "node"},
      {"beside a share", whole, {both, pod().share(1).on("node", 0)}, "*0/1 nodes are available"},
      {"a share beside it", pod().share(1), {both, whole.on("node")}, "*0/1 nodes are available"},
  });
}

TEST(CardMemoryRule, ABadObjectCostsOnlyItselfOrItsNode) {
  const NodeBuilder garbled = node("bad").cards(1, 16).annotation("gpushare.dev/inventory", "{");
  const PodBuilder endless = pod("endless").requests("aliyun.com/gpu-mem", "8Ei").on("bad", 0);
  expect_verdicts({
      {"an unreadable inventory", pod().share(1), {garbled}, "*1 node(s) had an unreadable GPU inventory"},
      {"bars only shares", pod(), {garbled}, "bad"},
      {"an endless share",
       pod().share(1),
       {node("bad").cards(1, 16), endless, node().cards(1, 16)},
       "node card 0"},
      {"a share in bytes", pod().requests("aliyun.com/gpu-mem", "4Gi"), {node().cards(1, 16)}, "*write 4 in"},
  });
}

}  // namespace
}  // namespace gpushare::test

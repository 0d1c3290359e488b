#include <gtest/gtest.h>

#include "tests/support/objects.h"

namespace gpushare::kube {
namespace {

TEST(PodSharing, JoinsReplicasUntilOneIsEdited) {
  const Ref<Pod> first = test::pod("first").share(4).on("one").started().build();
  Pod second = *test::pod("second").share(4).on("another").build();
  EXPECT_EQ(&*first->spec, &*second.spec);
  EXPECT_EQ(&*first->status, &*second.status);
  second.spec.edit().priority = 7;
  EXPECT_EQ(first->spec->priority, 0);
  EXPECT_EQ(second.spec->priority, 7);
}

TEST(PodSharing, KeepsApartPodsThatDifferWhereTheHashDoesNotLook) {
  const Ref<Pod> plain = test::pod().build();
  const Ref<Pod> gated = test::pod().spec("schedulingGates", R"([{"name": "a"}])").build();
  EXPECT_FALSE(plain->spec->gated);
  EXPECT_TRUE(gated->spec->gated);
}

TEST(PodSharing, JoinsThePodsOfADaemonSetOnceTheyAreBound) {
  const auto pinned_to = [](const std::string& node) {
    return test::pod(node)
        .with("/metadata/ownerReferences", R"([{"kind": "DaemonSet", "name": "logs", "controller": true}])")
        .spec(
            "affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/"
            "matchFields",
            fmt::format(R"([{{"key": "metadata.name", "operator": "In", "values": ["{}"]}}])", node));
  };
  EXPECT_TRUE(pinned_to("one").build()->spec->node_affinity.required);
  const Ref<Pod> first = pinned_to("one").on("one").build();
  EXPECT_EQ(&*first->spec, &*pinned_to("another").on("another").build()->spec);
}

}  // namespace
}  // namespace gpushare::kube

#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "agent/core/gpu.h"
#include "agent/core/verdict.h"
#include "common/overloaded.h"
#include "tests/support/objects.h"

namespace gpushare::test {

inline std::string uuid_of(int card) { return fmt::format("GPU-{}", card); }

inline std::vector<Card> cards_of(const std::vector<int>& gibibytes) {
  return read_inventory(*node().inventory(gibibytes).build())->cards;
}

inline agent::Gpu gpu(int index, int gibibytes = 16) {
  return {.index = index, .uuid = uuid_of(index), .total = kGiB * gibibytes};
}

inline std::string share_of(int units) { return fmt::format(R"({{"aliyun.com/gpu-mem": "{}"}})", units); }

// As our scheduler binds it.
inline PodBuilder placed(const PodBuilder& pod, int card) {
  return pod.annotation("gpushare.dev/allocation",
                        fmt::format(R"({{"version":1,"podUID":"{}","gpus":[{{"index":{},"uuid":"{}"}}]}})",
                                    pod.build()->meta.uid, card, uuid_of(card)));
}

inline PodBuilder placed(const std::string& name, int units, int card) {
  return placed(pod(name).share(units), card);
}

// As the kubelet reports a pod that it has admitted.
inline PodBuilder started(const PodBuilder& pod) {
  return pod.with_text("/status/startTime", "2026-01-01T00:00:00Z");
}

// The builder gives all added containers one name.
inline kube::Pod with_distinct_containers(const PodBuilder& builder) {
  kube::Pod pod = *builder.build();
  int number = 0;
  for (kube::Container& container : pod.spec.containers) container.name += std::to_string(++number);
  return pod;
}

// As the kubelet lists a pod of whose containers it has served the first `served`.
inline agent::ListedPod listed(const kube::Pod& pod, std::size_t served) {
  agent::ListedPod entry{.ns = pod.meta.ns, .name = pod.meta.name};
  for (std::size_t at = 0; at < pod.spec.containers.size(); ++at) {
    const kube::Container& container = pod.spec.containers[at];
    if (container.role == kube::Container::Role::kInit) continue;
    const std::int64_t units = at < served ? container.requests.get("aliyun.com/gpu-mem") : 0;
    entry.containers.push_back({container.name, std::vector<std::string>(units, "an-id")});
  }
  return entry;
}

// Each method returns a changed copy.
class SceneBuilder {
 public:
  explicit SceneBuilder(const std::vector<int>& gibibytes = {16, 16})
      : scene_{.cards = cards_of(gibibytes)} {}

  // Bound, but the kubelet has not come to it.
  SceneBuilder queued(const PodBuilder& pod) const {
    SceneBuilder copy = *this;
    copy.scene_.pods.push_back(with_distinct_containers(pod));
    return copy;
  }
  SceneBuilder listing(const PodBuilder& pod, std::size_t served = 0) const {
    SceneBuilder copy = queued(pod);
    copy.scene_.roster.push_back(listed(copy.scene_.pods.back(), served));
    return copy;
  }
  SceneBuilder running(const PodBuilder& pod) const {
    return listing(started(pod).phase("Running"), SIZE_MAX);
  }
  SceneBuilder unhealthy(int card) const {
    SceneBuilder copy = *this;
    copy.scene_.cards.at(card).healthy = false;
    return copy;
  }
  SceneBuilder cordoning(int card) const {
    SceneBuilder copy = *this;
    copy.scene_.node.meta.annotations.set("gpushare.dev/cordoned-cards", uuid_of(card));
    return copy;
  }

  const agent::Scene& build() const { return scene_; }

 private:
  agent::Scene scene_;
};

inline agent::Verdict judged(const agent::Scene& scene, std::int64_t units) {
  return agent::judge(scene, units, **make_policy("binpack"), {});
}

inline std::string described(const agent::Verdict& verdict) {
  using namespace agent;
  return std::visit(
      Overloaded{
          [](const Admit& admit) { return admit.pod.meta.name + " on " + admit.card.uuid; },
          [](const Adopt& adopt) { return adopt.pod.meta.name + " adopted by " + adopt.adoption.card.uuid; },
          [](const Refuse& refuse) { return "refuse: " + refuse.why; },
          [](const Unsure& unsure) { return "unsure: " + unsure.why; }},
      verdict);
}

// A row of a table: the kubelet asks for `units`, and the verdict's description starts with `want`.
struct VerdictCase {
  std::string_view name;
  SceneBuilder scene;
  int units;
  std::string_view want;
};

inline void expect_verdicts(const std::vector<VerdictCase>& cases) {
  for (const auto& [name, scene, units, want] : cases) {
    EXPECT_THAT(described(judged(scene.build(), units)), testing::StartsWith(std::string(want))) << name;
  }
}

}  // namespace gpushare::test

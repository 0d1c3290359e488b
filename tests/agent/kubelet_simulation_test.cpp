#include <algorithm>
#include <array>

#include "allocator/demand.h"
#include "tests/agent/scenes.h"
#include "tests/support/dice.h"

namespace gpushare::agent {
namespace {

using namespace test;

constexpr int kCardSize = 12;

// Admits pods one at a time, as the kubelet does, and reports on them late. It keeps books of its own.
class SimulatedKubelet {
 public:
  explicit SimulatedKubelet(std::uint64_t seed) : dice_(seed), lists_finished_(dice_.percent(50)) {}

  void run() {
    for (int number = 0; number < 12; ++number) bind(fmt::format("pod-{}", number));
    for (std::size_t at = 0; at < scene_.pods.size() && !testing::Test::HasFailure(); ++at) {
      admit(scene_.pods[at], cards_[at]);
      if (dice_.percent(40)) report_one();
    }
  }

 private:
  struct Report {
    kube::Pod* pod;
    bool failed;
  };

  void bind(const std::string& name) {
    const auto units = [&] { return dice_.one_of({2, 2, 2, 5}); };
    PodBuilder made = pod(name);
    if (dice_.percent(20)) made = made.sidecar(share_of(units()));
    const bool has_init = dice_.percent(40);
    if (has_init) made = made.init(share_of(units()));
    if (!has_init || dice_.percent(50)) made = made.share(units());
    if (dice_.percent(20)) made = made.app(share_of(units()));
    cards_.push_back(dice_.between(0, 1));
    scene_.pods.push_back(with_distinct_containers(placed(made, cards_.back())));
  }

  void admit(kube::Pod& pod, int card) {
    const std::int64_t total = demand_of(pod).resources.get("aliyun.com/gpu-mem");
    const bool fits = used_.at(card) + total <= kCardSize;
    scene_.roster.push_back(listed(pod, 0));
    bool failed = dice_.percent(10);  // For a cause of the kubelet's own, before it asks.
    for (std::size_t at = 0; at < pod.spec.containers.size() && !failed; ++at) {
      const std::int64_t units = pod.spec.containers[at].requests.get("aliyun.com/gpu-mem");
      if (units == 0) continue;
      const std::string want =
          fits ? fmt::format("{} on GPU-{}", pod.meta.name, card)
               : fmt::format("refuse: pod default/{}: its {} GiB would", pod.meta.name, total);
      ASSERT_THAT(ask(units), testing::StartsWith(want));
      failed = !fits;
      if (fits) scene_.roster.back() = listed(pod, at + 1);
    }
    failed = failed || dice_.percent(10);  // Or after.
    if (!failed) used_.at(card) += total;
    unreported_.push_back({&pod, failed});
  }

  std::string ask(std::int64_t units) {
    Verdict verdict = judged(scene_, units);
    while (std::holds_alternative<Unsure>(verdict) && report_one()) verdict = judged(scene_, units);
    return described(verdict);
  }

  bool report_one() {
    if (unreported_.empty()) return false;
    std::swap(dice_.pick(unreported_), unreported_.back());
    const Report report = unreported_.back();
    unreported_.pop_back();
    report.pod->status.started = WallTime();
    if (report.failed) report.pod->status.phase = kube::PodStatus::Phase::kFailed;
    if (report.failed && !lists_finished_) {
      std::erase_if(scene_.roster, [&](const ListedPod& entry) { return entry.is(*report.pod); });
    }
    return true;
  }

  Dice dice_;
  bool lists_finished_;  // As Kubernetes 1.30 does.
  Scene scene_{.cards = cards_of({kCardSize, kCardSize})};
  std::vector<int> cards_;
  std::array<std::int64_t, 2> used_{};
  std::vector<Report> unreported_;
};

TEST(KubeletSimulation, EveryPodThatFitsGetsItsOwnCardAndNoOtherStarts) {
  for (std::uint64_t seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    SimulatedKubelet(seed).run();
  }
}

}  // namespace
}  // namespace gpushare::agent

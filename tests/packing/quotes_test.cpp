#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "allocator/policies/market.h"
#include "cli/simulate/best_fit.h"
#include "scheduler/core/decide.h"
#include "scheduler/core/filter.h"
#include "scheduler/core/preferences/preferences.h"
#include "tests/support/dice.h"
#include "tests/support/objects.h"

// decide() remembers quotes, passes over nodes without room or too dear for the GPU request alone, and asks
// the rules late. None of it may show.
namespace gpushare::test {
namespace {

using scheduler::ClusterView;
using scheduler::NodeState;
using scheduler::PodInfo;

MiB plain_room_in_use(const ClusterView& view, const PodInfo& pod, scheduler::Filter& filter) {
  MiB room;
  for (const NodeState* node : view.nodes()) {
    if (!node->in_use() || !node->room().has_host_room(pod.demand.resources.cpu(), Bytes(0))) continue;
    const CardSet cards = pod.demand.gpu ? filter.usable_cards(*node) : ~CardSet();
    for (std::size_t slot = 0; slot < node->cards().cards().size(); ++slot)
      room += cards[slot] ? node->cards().room(slot) : MiB(0);
  }
  return room;
}

// Every rule on every node, and then every cost afresh.
const NodeState* plain_search(const ClusterView& view, const PodInfo& pod, const Policy& policy) {
  scheduler::Filter filter(pod, view);
  scheduler::Nodes nodes;
  std::ranges::copy_if(view.nodes(), std::back_inserter(nodes),
                       [&](auto* node) { return filter.admits(*node); });
  if (nodes.empty()) return nullptr;

  std::vector<std::tuple<double, bool, Cost, std::size_t>> ranks;
  for (const NodeState* node : nodes) {
    Cost cost = policy.node_cost(node->room(), pod.demand, filter.usable_cards(*node));
    if (!node->in_use()) cost[0] += policy.opening_cost(node->room(), plain_room_in_use(view, pod, filter));
    ranks.emplace_back(0, !pod.demand.gpu && node->has_gpus(), cost, ranks.size());
  }
  for (const auto& [score, weight] : scheduler::kPreferences) {
    const scheduler::Scores scores = score(pod, view, nodes);
    for (std::size_t i = 0; i < scores.size(); ++i) std::get<0>(ranks[i]) -= weight * scores[i];
  }
  return nodes[std::get<3>(std::ranges::min(ranks))];
}

NodeBuilder any_node(Dice& dice) {
  NodeBuilder made = node(fmt::format("node-{}", dice.between(0, 11))).zone(dice.one_of({"a", "b"}));
  if (dice.percent(10)) return made.offers("nvidia.com/gpu", "4");
  if (dice.percent(20))
    made = made.cards(2, 16).label("nvidia.com/gpu.product", "T4");
  else if (dice.percent(90))
    made = made.inventory({16, 16, dice.one_of({16, 40})}).offers("nvidia.com/gpu", "3");
  if (dice.percent(15)) made = made.taint("spot", "", dice.one_of({"NoSchedule", "PreferNoSchedule"}));
  return dice.percent(10) ? made.offers("pods", "4") : made;
}

PodBuilder any_pod(Dice& dice, int number) {
  PodBuilder made = pod(fmt::format("pod-{}", number))
                        .cpu(dice.one_of({"0", "500m", "2", "5"}))
                        .priority(dice.between(0, 1));
  if (dice.percent(15)) made = made.spec("nodeSelector", R"({"topology.kubernetes.io/zone": "a"})");
  if (dice.percent(10)) return made;
  if (dice.percent(10)) return made.requests("nvidia.com/gpu", "1");
  if (dice.percent(10)) made = made.annotation("gpushare.dev/models", "T4");
  if (dice.percent(10)) made = made.label("aliyun.com/gpu-count", "2");
  if (dice.percent(20)) {
    made = made.annotation("gpushare.dev/separate-cards", "true")
               .with("/metadata/ownerReferences",
                     fmt::format(R"([{{"kind": "Job", "name": "{}", "controller": true}}])",
                                 dice.between(0, 1)));
  }
  return made.share(dice.one_of({2, 6, 10}));
}

void disturb(ClusterView& view, Dice& dice, int pods) {
  if (dice.percent(2)) view.put(any_node(dice));
  if (dice.percent(1)) view.erase(kube::Kind::kNode, fmt::format("node-{}", dice.between(0, 11)));
  view.erase(kube::Kind::kPod, fmt::format("uid-pod-{}", dice.between(std::max(0, pods - 60), pods)));
  view.erase(kube::Kind::kPod, fmt::format("uid-pod-{}", pods - 60));
}

TEST(Quotes, NeverChangeADecision) {
  int placed = 0;
  int refused = 0;
  std::vector<std::shared_ptr<const Policy>> policies = {std::make_shared<simulate::BestFit>()};
  for (const std::string& name : policy_names()) policies.push_back(*make_policy(name));
  for (int seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    const scheduler::Settings settings{.policy = policies[seed % policies.size()]};
    ClusterView view;
    for (int i = 0; i < 16; ++i) view.put(any_node(dice));
    for (int number = 0; number < 400; ++number) {
      disturb(view, dice, number);
      const PodInfo given(any_pod(dice, number).build());
      view.announce(given);
      const scheduler::Decision decision = decide(view, given, settings);
      const auto* placement = std::get_if<scheduler::Placement>(&decision);
      ASSERT_EQ(placement ? placement->node : nullptr,
                plain_search(view, given, *view.informed(settings.policy)))
          << "seed " << seed << ", pod " << number;
      ++(placement != nullptr ? placed : refused);
      if (placement == nullptr) continue;
      const PodInfo there = given.on(placement->node->name(), placement->cards);
      dice.percent(5) ? view.nominate(there) : view.place(there);
    }
  }
  EXPECT_GT(placed, 1500);
  EXPECT_GT(refused, 100);
}

TEST(Quotes, HaveAFloorThatNoPodWithTheirRequestCanUndercut) {
  int raised = 0;
  for (int seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    ClusterView view;
    for (int i = 0; i < 16; ++i) view.put(any_node(dice));
    for (int i = 0; i < 60; ++i) {
      const PodBuilder made = any_pod(dice, i).requests("memory", dice.one_of({"0", "1Gi", "9Gi"}));
      view.put(i < 15 ? made.on(dice.pick(view.nodes())->name(), 0) : made);
    }
    const Market market(view.mix().survey(view.nodes()));
    for (int i = 0; i < 300; ++i) {
      const NodeRoom& room = dice.pick(view.nodes())->room();
      Demand demand{.gpu = GpuRequest{.cards = dice.between(1, 2), .per_card = kGiB * dice.between(1, 16)}};
      const CardSet usable = room.cards.cards_with_room(*demand.gpu);
      if (size_of(usable) < demand.gpu->cards) continue;
      const CostFloor floor = market.cost_floor(room, demand, usable);
      demand.resources.set("cpu", dice.between(0, 8000) >> dice.between(0, 12));
      demand.resources.set("memory", dice.between<std::int64_t>(0, 1L << 35) >> dice.between(0, 35));
      if (!room.has_host_room(demand.resources.cpu(), demand.resources.memory())) continue;
      const Cost least = floor.at(demand.resources.cpu(), demand.resources.memory());
      ASSERT_LE(least, market.node_cost(room, demand, usable)) << "seed " << seed << ", pod " << i;
      raised += least > floor.cost ? 1 : 0;
    }
  }
  EXPECT_GT(raised, 300);
}

TEST(Quotes, DoNotDependOnWhatAMarketWasAskedBefore) {
  Dice dice(1);
  ClusterView view;
  for (int i = 0; i < 16; ++i) view.put(any_node(dice));
  for (int i = 0; i < 80; ++i) view.put(any_pod(dice, i));
  const Survey survey = view.mix().survey(view.nodes());
  const Market seasoned(survey);
  for (int i = 0; i < 100; ++i) {
    const NodeRoom& room = dice.pick(view.nodes())->room();
    const Demand demand = demand_of(*pod().cpu(std::to_string(dice.between(1, 7))).build());
    ASSERT_EQ(seasoned.node_cost(room, demand, {}), Market(survey).node_cost(room, demand, {}));
  }
}

}  // namespace
}  // namespace gpushare::test

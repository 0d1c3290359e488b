#include "tests/simulation/workload.h"

#include <fmt/core.h>

namespace gpushare::simulation {
namespace {

constexpr std::size_t kMostPods = 20;

}  // namespace

Workload::Workload(Stage& stage, Store& store) : stage_(stage), store_(store) {
  test::Dice& dice = stage_.dice;
  for (int left = dice.between(1, 4); left > 0; --left) {
    Node node{.name = new_name("node"),
              .zone = any_zone(),
              .cores = dice.between(4, 12),
              .cards = std::vector<int>(dice.one_of({0, 1, 1, 2, 2, 3, 4}), 16),
              .publishes_inventory = dice.percent(60)};
    for (int& size : node.cards) size = node.publishes_inventory ? dice.one_of({8, 16, 24}) : size;
    node.serves_whole_cards = node.publishes_inventory && !node.cards.empty() && dice.percent(60);
    machines_.push_back(node);
    if (dice.percent(80)) store_.put(std::move(node));
  }
}

void Workload::act() {
  if (stage_.features("node comes or goes") && stage_.dice.percent(30)) return add_or_remove_node();
  if (stage_.features("node edit")) return edit_node();
  if (stage_.features("pod edit")) return edit_pod();
  if (stage_.features("new volume")) return add_volume();
  if (stage_.features("budget")) return set_budget();
  if (store_.world().all<Pod>().size() >= kMostPods || stage_.dice.percent(30)) return end_pod();
  stage_.features("foreign pod") ? place_foreign_pod() : submit_pod();
}

Pod Workload::any_new_pod() {
  test::Dice& dice = stage_.dice;
  Pod pod{.name = new_name("pod"),
          .ns = stage_.features("protected pod") ? kProtectedNamespace : kOrdinaryNamespace,
          .created = static_cast<int>(stage_.now().time_since_epoch() / 1s),
          .priority = stage_.features("priority") || dice.percent(10) ? dice.between(-1, 3) : 0,
          .may_preempt = !stage_.features("preemptionPolicy Never"),
          .cores = dice.between(0, 3),
          .needs_port = stage_.features("host port"),
          .tolerant = dice.percent(30),
          .group = any_group()};
  if (dice.percent(75)) ask_for_cards(pod);
  if (stage_.features("node selector")) pod.zone = any_zone();
  if (stage_.features("host anti-affinity")) pod.avoids_on_host = any_group();
  if (stage_.features("zone anti-affinity")) pod.avoids_in_zone = any_group();
  if (stage_.features("affinity")) pod.joins_in_zone = any_group();
  pod.spreads_over_zones = stage_.features("spread");
  return pod;
}

void Workload::ask_for_cards(Pod& pod) {
  test::Dice& dice = stage_.dice;
  pod.card_count = stage_.features("several cards") ? dice.between(2, 3) : 1;
  pod.share = 1024 * dice.between(1, 14);
  if (stage_.features("fine share")) {
    pod.form = Pod::Form::kFine;
    pod.share -= dice.between(0, 1000);
  } else if (stage_.features("whole card")) {
    pod.form = Pod::Form::kWhole;
    pod.share = 0;
  }
  if (stage_.features("card model")) pod.model = dice.one_of({8, 16, 24});
  pod.workload = pod.group;
  pod.separate_cards = stage_.features("separate cards");
}

void Workload::submit_pod() {
  Pod pod = any_new_pod();
  pod.gated = stage_.features("gate");
  if (stage_.features("claim")) pod.claim = claim_for(pod);
  store_.put(std::move(pod));
}

std::string Workload::claim_for(const Pod& pod) {
  const std::optional<Claim> shared = any<Claim>();
  if (shared && shared->ns == pod.ns && stage_.features("shared claim")) return shared->name;
  const Claim claim{.name = new_name("claim"),
                    .ns = pod.ns,
                    .local = stage_.dice.percent(50),
                    .size = stage_.dice.between(1, 3)};
  stage_.after(stage_.up_to(stage_.features("claim made late") ? 5s : 0s), this,
               [=, this] { store_.put(claim); });
  if (claim.local && stage_.dice.percent(70)) add_volume();
  return claim.name;
}

// Another scheduler heeds no constraint here: a node can be overfull, and the scheduler must cope.
void Workload::place_foreign_pod() {
  Pod pod = any_new_pod();
  pod.ours = false;
  const Node& node = stage_.dice.pick(machines_);
  const bool nominated = stage_.features("foreign nomination");
  const bool served = pod.form == Pod::Form::kWhole ? node.serves_whole_cards
                                                    : !node.cards.empty() && pod.form == Pod::Form::kUnits;
  pod.card_count = std::min(pod.card_count, 1);
  if (nominated || !served || !stage_.features("foreign share")) {
    pod.form = Pod::Form::kUnits;
    pod.card_count = pod.share = 0;
  }
  if (nominated) {
    pod.nominated_node = node.name;
  } else if (stage_.dice.percent(80)) {
    pod.node = node.name;
    if (pod.card_count > 0 && stage_.dice.percent(70))
      pod.cards = {stage_.dice.between(0, static_cast<int>(node.cards.size()) - 1)};
  }
  store_.put(std::move(pod));
}

void Workload::end_pod() {
  std::optional<Pod> pod = any<Pod>();
  if (!pod) return;
  if (pod->phase == Pod::Phase::kRunning && stage_.dice.percent(40)) {
    pod->phase = Pod::Phase::kFinished;
    store_.put(*std::move(pod));
  } else {
    store_.delete_pod(*std::move(pod));
  }
}

void Workload::edit_pod() {
  std::optional<Pod> pod = any<Pod>();
  if (!pod || pod->held_card) return;
  if (pod->gated) {
    pod->gated = false;
  } else if (pod->phase == Pod::Phase::kRunning && stage_.dice.percent(50)) {
    pod->cores = stage_.dice.between(0, 3);
  } else if (!pod->ours && pod->node.empty()) {
    pod->nominated_node.clear();
  } else if (stage_.dice.percent(50) && !pod->spreads_over_zones) {
    pod->group = any_group();
  } else {
    pod->tolerant = true;
  }
  store_.put(*std::move(pod));
}

void Workload::add_or_remove_node() {
  Node node = stage_.dice.pick(machines_);
  store_.world().find<Node>(node.name) != nullptr ? store_.erase(std::move(node))
                                                  : store_.put(std::move(node));
}

void Workload::edit_node() {
  std::optional<Node> node = any<Node>();
  if (!node) return;
  const int edit = stage_.dice.between(0, 4);
  if (edit == 0) node->tainted = !node->tainted;
  if (edit == 1) node->cordoned = !node->cordoned && stage_.dice.percent(50);
  if (edit == 2) node->zone = any_zone();
  if (edit == 3) node->cores = stage_.dice.between(2, 12);
  if (edit == 4 && node->publishes_inventory) {
    node->unhealthy_card = node->unhealthy_card ? std::nullopt : std::optional(stage_.dice.between(0, 1));
  }
  store_.put(*std::move(node));
}

void Workload::add_volume() {
  store_.put(Volume{.name = new_name("volume"),
                    .size = stage_.dice.between(1, 4),
                    .node = stage_.dice.pick(machines_).name});
}

void Workload::set_budget() {
  store_.put(Budget{.name = any_group(), .disruptions_allowed = stage_.dice.between(0, 1)});
}

template <typename T>
std::optional<T> Workload::any() {
  const auto& objects = store_.world().all<T>();
  if (objects.empty()) return std::nullopt;
  return stage_.dice.pick(objects).second;
}

std::string Workload::new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++names_); }

}  // namespace gpushare::simulation

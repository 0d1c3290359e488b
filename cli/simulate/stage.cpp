#include "cli/simulate/stage.h"

#include <algorithm>

#include "allocator/stranding.h"
#include "scheduler/core/decide.h"

namespace gpushare::simulate {
namespace {

using scheduler::NodeState;
using scheduler::PodInfo;

bool names_a_node(const TracePod& pod) {
  const std::optional<kube::NodeSelector>& required = pod.object->spec->node_affinity.required;
  return required &&
         std::ranges::any_of(required->terms, [](const auto& term) { return !term.fields.empty(); });
}

}  // namespace

void Figures::add(const Figures& other, double weight) {
  for (const auto field : {&Figures::allocated, &Figures::stranded, &Figures::refused, &Figures::nodes,
                           &Figures::nodes_in_use, &Figures::cards_in_use})
    this->*field += other.*field * weight;
}

void Stage::Totals::add(const NodeState& node, int sign) {
  const Ledger& ledger = node.cards();
  const int count = static_cast<int>(ledger.cards().size());
  if (count == 0) return;
  capacity += ledger.total_memory() * sign;
  for (int slot = 0; slot < count; ++slot) allocated += ledger.booked(slot) * sign;
  nodes += sign;
  cards += sign * count;
  nodes_in_use += node.in_use() ? sign : 0;
  cards_in_use += node.in_use() ? sign * count : 0;
}

Stage::Stage(const Trace& trace, const Script& script, bool grow, std::shared_ptr<const Policy> policy)
    : trace_(trace),
      script_(script),
      grow_(grow),
      keep_names_(!grow && std::ranges::any_of(trace.pods, names_a_node)),
      settings_{.policy = std::move(policy)} {
  if (grow) return;
  for (const std::size_t node : script.nodes) add_node(trace.nodes[node]);
}

void Stage::play(const Script::Event& event) {
  event.leaves ? leave(event.arrival) : arrive(event.arrival);
  view_.take_changes();
}

Figures Stage::figures() const {
  return {.allocated = 100 * fraction(totals_.allocated, totals_.capacity),
          .refused = static_cast<double>(refused_),
          .nodes = static_cast<double>(totals_.nodes),
          .nodes_in_use = static_cast<double>(totals_.nodes_in_use),
          .cards_in_use = 100.0 * totals_.cards_in_use / std::max(totals_.cards, 1)};
}

double Stage::stranded() const {
  const Stranding stranding(view_.mix().requests());
  MiB stranded;
  for (const NodeState* node : view_.nodes()) stranded += stranding.on(node->room());
  return 100 * fraction(stranded, totals_.capacity);
}

// Ties go by name, so the names are made to sort in the order in which nodes are added.
const NodeState& Stage::add_node(const TraceNode& node) {
  auto copy = std::make_shared<kube::Node>(*node.object);
  if (!keep_names_ || view_.find_node(copy->meta.name) != nullptr)
    copy->meta.name = fmt::format("{:05}-{}", view_.nodes().size(), copy->meta.name);
  const std::string name = copy->meta.name;
  if (grow_ || !copy->meta.labels.contains(kube::kHostnameLabel))
    copy->meta.labels.set(kube::kHostnameLabel, name);
  view_.put(kube::Ref<kube::Node>(std::move(copy)));
  for (const kube::Ref<kube::Pod>& resident : node.residents) {
    auto pod = std::make_shared<kube::Pod>(*resident);
    pod->meta.uid = name + "/" + pod->meta.full_name();
    pod->node_name = name;
    view_.put(kube::Ref<kube::Pod>(std::move(pod)));
  }
  const NodeState& added = *view_.find_node(name);
  totals_.add(added, +1);
  return added;
}

void Stage::remove_node(const NodeState& node) {
  totals_.add(node, -1);
  while (!node.pods().empty()) view_.remove_pod(std::string(node.pods().back()->uid()));
  view_.erase(kube::Kind::kNode, std::string(node.name()));
}

void Stage::arrive(std::size_t arrival) {
  auto copy = std::make_shared<kube::Pod>(*trace_.pods[script_.arrivals[arrival]].object);
  copy->meta.uid = std::to_string(arrival);
  copy->meta.created = WallTime(std::chrono::seconds(++arrived_));
  const PodInfo pod(std::move(copy));
  view_.announce(pod);
  if (!place(pod) && !(grow_ && place_on_new_node(pod))) ++refused_;
}

void Stage::leave(std::size_t arrival) {
  const std::string uid = std::to_string(arrival);
  const PodInfo* pod = view_.find_pod(uid);
  if (pod == nullptr) return;
  const NodeState& node = *view_.find_node(pod->node);
  totals_.add(node, -1);
  view_.erase(kube::Kind::kPod, uid);
  totals_.add(node, +1);
}

bool Stage::place(const PodInfo& pod) {
  const scheduler::Decision decision = decide(view_, pod, settings_);
  const auto* placement = std::get_if<scheduler::Placement>(&decision);
  if (placement == nullptr) return false;
  totals_.add(*placement->node, -1);
  view_.place(pod.on(placement->node->name(), placement->cards));
  totals_.add(*placement->node, +1);
  return true;
}

bool Stage::place_on_new_node(const PodInfo& pod) {
  if (totals_.nodes >= kMostNodes) return false;
  const NodeState& node = add_node(trace_.nodes.front());
  const bool placed = place(pod);
  if (!placed) remove_node(node);
  return placed;
}

}  // namespace gpushare::simulate

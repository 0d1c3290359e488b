#include "allocator/policies/market.h"

#include <algorithm>
#include <bit>

#include "allocator/names.h"
#include "allocator/policies/measures.h"

namespace gpushare {
namespace {

// Each costs time at every node.
constexpr std::size_t kMostBuyers = 48;
// What a node gains, in cards, for the square of the number of its empty cards.
constexpr double kTogetherness = 0.1;
// What it gains, in largest cards, for the square of each gap.
constexpr double kLargeGaps = 2;
// Opening a node costs this part of its memory when kEnoughRoom of the cluster is free on nodes in use.
constexpr double kOpeningCost = 0.025;
constexpr double kEnoughRoom = 0.017;
constexpr double kHighestOpeningCost = 0.25;

double in_mib(MiB memory) { return static_cast<double>(memory.count()); }

double squared(MiB memory) { return in_mib(memory) * in_mib(memory); }

double squared_gap_taken(MiB room, const GpuRequest& request) {
  return squared(room) - (request.exclusive ? 0 : squared(room - request.per_card));
}

// Whole cards that another plugin hands out, and that are not in the ledger.
int unlisted_cards(const NodeRoom& node) {
  if (!node.cards.cards().empty()) return 0;
  return static_cast<int>(std::min<std::int64_t>(node.allocatable.get(names::kWholeGpu), kMostCards));
}

double typical_card(const Survey& survey) {
  double memory = 0;
  double cards = 0;
  for (const NodeRoom* node : survey.nodes) {
    memory += in_mib(node->cards.total_memory());
    cards += static_cast<double>(node->cards.cards().size());
  }
  return memory > 0 ? memory / cards : 1;
}

}  // namespace

Market::Market(const Survey& survey)
    : turnover_(survey.turnover),
      typical_card_(typical_card(survey)),
      largest_card_(typical_card_),
      values_(2 * survey.nodes.size() + 1) {
  for (const NodeRoom* node : survey.nodes) {
    capacity_ += memory_of(*node);
    largest_card_ = std::max(largest_card_, in_mib(node->cards.largest_possible()));
  }
  price_cards(survey);
  price_shapes(survey);
  price_reaches(survey);
}

Cost Market::node_cost(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  return deal_on(node, demand, usable).cost;
}

// What a buyer could use is in proportion to the CPU or the memory that limits it, so it falls with that at
// least as fast. One that the cards limit may lose nothing.
CostFloor Market::cost_floor(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  const auto [cost, after] = deal_on(node, demand, usable);
  Spare roomier = after;
  roomier.cpu *= 2;
  roomier.memory *= 2;
  double limited_by_cpu = 0;
  double limited_by_memory = 0;
  for (const auto& [shape, price] : buyers_) {
    const double used = shape.usable(after);
    if (used <= 0 || shape.usable(roomier) == used) continue;
    const bool by_cpu = after.cpu * shape.pods_per_cpu <= after.memory * shape.pods_per_memory;
    (by_cpu ? limited_by_cpu : limited_by_memory) += price * used;
  }
  const double factor = scarcity(node);
  return {cost, factor * limited_by_cpu / std::max(after.cpu, 1.0),
          factor * limited_by_memory / std::max(after.memory, 1.0)};
}

CardSet Market::choose_cards(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  return cheapest_cards(node.cards, usable, demand.gpu->cards, [&](std::size_t slot) {
    const MiB room = node.cards.room(slot);
    return std::pair(
        worth_taken(node.cards, slot, *demand.gpu) + gap_bonus(squared_gap_taken(room, *demand.gpu)), room);
  });
}

// Good pairings need some room to choose from, but not much. Past that the cost rises steeply.
double Market::opening_cost(const NodeRoom& node, MiB room_in_use) const {
  const double plenty = in_mib(room_in_use) / (kEnoughRoom * std::max(capacity_, 1.0));
  return std::min(kOpeningCost * plenty * plenty, kHighestOpeningCost) * memory_of(node);
}

Market::Deal Market::deal_on(const NodeRoom& node, const Demand& demand, const CardSet& usable) const {
  const CardSet chosen = usable.any() ? choose_cards(node, demand, usable) : CardSet();
  const Spare before = spare_on(node);
  const Spare after = spare_after(before, node.cards, demand, chosen);
  const double loss = remembered_value(before) - remembered_value(after);
  return {{scarcity(node) * loss, sum_over(node.cards, chosen, room_in(node.cards)), -host_load(node)},
          after};
}

void Market::price_cards(const Survey& survey) {
  for (const NodeRoom* node : survey.nodes) {
    for (const Card& card : node->cards.cards()) {
      if (card.memory > MiB(0) && std::ranges::find(cards_, card.memory, &CardWorth::size) == cards_.end())
        cards_.emplace_back(card.memory, survey);
    }
  }
}

// A shape pays by how often it comes, and the more the less of the cluster it could use. Where pods come and
// go, what a refused pod leaves empty stays so, and so one of several cards counts as several.
void Market::price_shapes(const Survey& survey) {
  const std::vector<Shape> shapes = shapes_of(survey.requests);
  // One pod's worth of each is added, so that no price is endless.
  double all = typical_card_;
  std::vector<double> supply;
  supply.reserve(shapes.size());
  for (const Shape& shape : shapes) supply.push_back(shape.cards * typical_card_);
  for (const NodeRoom* node : survey.nodes) {
    const Spare spare = spare_on(*node);
    all += spare.worth;
    for (std::size_t i = 0; i < shapes.size(); ++i) supply[i] += shapes[i].usable(spare);
  }

  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const double weight = shapes[i].part_of_mix * (1 + turnover_ * (shapes[i].cards - 1));
    buyers_.push_back({shapes[i], weight * all / supply[i]});
  }
  std::ranges::stable_sort(buyers_, std::greater(), &Buyer::price);
  buyers_.resize(std::min(buyers_.size(), kMostBuyers));
}

// Likewise a node is dear if many pods have few others to go to.
void Market::price_reaches(const Survey& survey) {
  if (survey.reaches.size() < 2) return;
  std::unordered_map<const NodeRoom*, double> worths;
  for (const NodeRoom* node : survey.nodes) worths[node] = spare_on(*node).worth;
  const auto supply = [&](const std::vector<const NodeRoom*>& nodes) {
    double sum = typical_card_;
    for (const NodeRoom* node : nodes) sum += worths.at(node);
    return sum;
  };
  const double all = supply(survey.nodes);
  for (const Survey::Reach& reach : survey.reaches) {
    const double price = reach.part_of_mix * all / supply(reach.nodes);
    for (const NodeRoom* node : reach.nodes) scarcity_[node] += price;
  }
}

double Market::worth(MiB card, MiB room) const {
  if (room == card || room <= MiB(0)) return in_mib(room);
  const auto priced = std::ranges::find(cards_, card, &CardWorth::size);
  return priced != cards_.end() ? priced->of(room) : in_mib(room);
}

double Market::worth_taken(const Ledger& cards, std::size_t slot, const GpuRequest& request) const {
  const MiB size = cards.cards()[slot].memory;
  const MiB room = cards.room(slot);
  return worth(size, room) - (request.exclusive ? 0 : worth(size, room - request.per_card));
}

// Where pods come and go, a gap grows again as its neighbours leave, and it is large pods that find none.
double Market::gap_bonus(double squared_gaps) const {
  return turnover_ * kLargeGaps * squared_gaps / largest_card_;
}

Spare Market::spare_on(const NodeRoom& node) const {
  const Ledger& ledger = node.cards;
  Spare spare{.cpu = static_cast<double>((node.allocatable.cpu() - node.requested.cpu()).count()),
              .memory = static_cast<double>((node.allocatable.memory() - node.requested.memory()).count()),
              .cards = static_cast<int>(ledger.cards().size()),
              .card_size = in_mib(ledger.largest_possible()),
              .offers_whole_cards = ledger.inventory().whole_cards};
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
    spare.worth += worth(ledger.cards()[slot].memory, ledger.room(slot));
    spare.squared_gaps += squared(ledger.room(slot));
    spare.empty_cards += ledger.is_free(slot) ? 1 : 0;
  }
  if (const int unlisted = unlisted_cards(node); unlisted > 0) {
    spare.cards = unlisted;
    spare.empty_cards = static_cast<int>(std::clamp<double>(free_whole_cards(node), 0, unlisted));
    spare.card_size = typical_card_;
    spare.worth = spare.empty_cards * typical_card_;
    spare.offers_whole_cards = true;
  }
  return spare;
}

Spare Market::spare_after(Spare spare, const Ledger& cards, const Demand& demand,
                          const CardSet& chosen) const {
  spare.cpu -= static_cast<double>(demand.resources.cpu().count());
  spare.memory -= static_cast<double>(demand.resources.memory().count());
  if (demand.gpu && chosen.none()) {
    spare.worth = std::max(spare.worth - demand.gpu->cards * spare.card_size, 0.0);
    spare.empty_cards = std::max(spare.empty_cards - demand.gpu->cards, 0);
  }
  for (std::size_t slot = 0; slot < cards.cards().size(); ++slot) {
    if (!chosen[slot]) continue;
    spare.worth -= worth_taken(cards, slot, *demand.gpu);
    spare.squared_gaps -= squared_gap_taken(cards.room(slot), *demand.gpu);
    spare.empty_cards -= cards.is_free(slot) ? 1 : 0;
  }
  return spare;
}

// Likewise empty cards are worth more together: their node may soon be free for a pod of several.
double Market::value(const Spare& spare) const {
  double value = gap_bonus(spare.squared_gaps) +
                 turnover_ * kTogetherness * spare.empty_cards * spare.empty_cards * spare.card_size;
  for (const auto& [shape, price] : buyers_) value += price * shape.usable(spare);
  return value;
}

double Market::remembered_value(const Spare& spare) const {
  constexpr std::uint64_t kScrambler = 0x9e3779b97f4a7c15;
  if (spare.worth <= 0 && spare.squared_gaps <= 0) return 0;
  const auto hash = static_cast<std::uint32_t>(
      std::bit_cast<std::uint64_t>(spare.cpu + spare.memory + spare.worth) * kScrambler >> 32);
  auto& [known, its_value] = values_[hash % values_.size()];
  if (known != spare) {
    known = spare;
    its_value = value(spare);
  }
  return its_value;
}

double Market::scarcity(const NodeRoom& node) const {
  const auto found = scarcity_.find(&node);
  return found != scarcity_.end() ? found->second : 1;
}

double Market::memory_of(const NodeRoom& node) const {
  const MiB listed = node.cards.total_memory();
  return listed > MiB(0) ? in_mib(listed) : unlisted_cards(node) * typical_card_;
}

}  // namespace gpushare

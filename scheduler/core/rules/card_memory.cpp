#include "scheduler/core/rules/card_memory.h"

#include <algorithm>

#include "allocator/names.h"
#include "scheduler/core/card_finder.h"
#include "scheduler/core/rules/rules.h"

namespace gpushare::scheduler {
namespace {

constexpr WakeOn kWhenCardsFree{kPodRemoved | kNodeCapacity};

constexpr Reason kNoCards{"no_shared_gpu", "Insufficient {0}", {kNodeCapacity}};
constexpr Reason kBadInventory{"bad_inventory", "node(s) had an unreadable GPU inventory", {kNodeCapacity}};
constexpr Reason kCardsShared{
    "cards_shared", "node(s) had shares on their cards", {kPodRemoved | kNodeCapacity}};
constexpr Reason kWrongModel{
    "card_model", "node(s) had no card of a model that the pod accepts", {kNodeCapacity | kNodeLabels}};
constexpr Reason kTooFewCards{"card_count", "node(s) had too few cards", {kNodeCapacity}};
constexpr Reason kNoWholeCards{"whole_cards", "Insufficient nvidia.com/gpu", kWhenCardsFree};
constexpr Reason kNoShareSlot{"share_slots", "Insufficient gpushare.dev/shares on the cards with room",
                              kWhenCardsFree};
constexpr Reason kReplicasThere{"separate_cards", "node(s) had a replica of the pod on the cards with room",
                                kWhenCardsFree};
constexpr Reason kNoSlotForHold{"too_many_pods", "Too many pods", {kPodAdded | kPodRemoved | kNodeCapacity}};
constexpr Reason kSeesAllCards{
    "visible_devices",
    "node(s) shared their other cards, which the pod's own NVIDIA_VISIBLE_DEVICES would show it",
    {kNodeCapacity}};
constexpr Reason kNoNvlink{"nvlink", "node(s) had too few cards with room that NVLink joins", kWhenCardsFree};

// Free memory is never summed across cards: two gaps of 4 are of no use to a share of 6.
MiB room_on_each_of(int count, const Ledger& cards, const CardSet& among) {
  if (count == 1 && among.all()) return cards.largest_room();
  std::vector<MiB> rooms;
  for (std::size_t slot = 0; slot < cards.cards().size(); ++slot) {
    if (among[slot]) rooms.push_back(cards.room(slot));
  }
  std::ranges::sort(rooms, std::greater());
  return rooms[count - 1];
}

// NVIDIA's plugin lets that pass, and our agent does not.
bool overrides_its_whole_cards(const PodInfo& pod) {
  return std::ranges::any_of(pod.spec().containers, [](const kube::Container& container) {
    return container.requests.get(names::kWholeGpu) > 0 &&
           std::ranges::count(container.variables, names::kVisibleDevices) > 0;
  });
}

class CardCheck final : public Check {
 public:
  explicit CardCheck(const PodInfo& pod)
      : finder_(pod), request_(finder_.request()), overrides_cards_(overrides_its_whole_cards(pod)) {}

  void judge(const NodeState& node, Refusals& refusals) const override {
    if (const std::optional<Refusal> refusal =
            finder_.picks_on(node) ? judge_cards(node) : judge_blindly(node))
      refusals.push_back(*refusal);
  }

 private:
  // Another plugin picks the whole cards, and could pick any of them.
  std::optional<Refusal> judge_blindly(const NodeState& node) const {
    const Ledger& ledger = node.cards();
    const auto accepted = [&](const Card& card) { return finder_.accepts(card.model); };
    if (finder_.wishes().names_models() &&
        !(ledger.cards().empty() ? finder_.accepts(labelled_model(node.object()))
                                 : std::ranges::all_of(ledger.cards(), accepted))) {
      return Refusal{&kWrongModel};
    }
    if (finder_.wishes().nvlink && request_.cards > 1 &&
        !ledger.links().best_connectivity(~CardSet(), static_cast<int>(ledger.cards().size())).all_nvlink()) {
      return Refusal{&kNoNvlink};
    }
    if (ledger.total_shared() > MiB(0)) return Refusal{.reason = &kCardsShared, .eviction_may_help = true};
    return std::nullopt;
  }

  std::optional<Refusal> judge_cards(const NodeState& node) const {
    const Ledger& ledger = node.cards();
    if (ledger.cards().empty())
      return Refusal{node.inventory_error().empty() ? &kNoCards : &kBadInventory, request_.resource()};
    if (overrides_cards_) return Refusal{&kSeesAllCards};
    const auto [cards, lack] = finder_.find(node);
    switch (lack) {
      case CardSearch::Lack::kNothing:
        return std::nullopt;
      case CardSearch::Lack::kModel:
        return Refusal{&kWrongModel};
      case CardSearch::Lack::kRoom:
        return for_want_of_room(ledger, cards);
      case CardSearch::Lack::kNotBarred:
        return Refusal{.reason = size_of(cards & ~finder_.taken_by_replicas(node)) < request_.cards
                                     ? &kReplicasThere
                                     : &kNoSlotForHold,
                       .eviction_may_help = true};
      case CardSearch::Lack::kNvlink:
        break;
    }
    return Refusal{
        .reason = &kNoNvlink,
        .eviction_may_help = ledger.links().best_connectivity(~CardSet(), request_.cards).all_nvlink()};
  }

  Refusal for_want_of_room(const Ledger& ledger, const CardSet& accepted) const {
    int present = 0;
    int large_enough = 0;
    for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
      const Card& card = ledger.cards()[slot];
      present += accepted[slot] ? 1 : 0;
      large_enough +=
          accepted[slot] && card.healthy && !card.cordoned && card.memory >= request_.per_card ? 1 : 0;
    }
    const bool would_fit_if_empty =
        large_enough >= request_.cards && ledger.largest_possible() >= std::max(request_.per_card, MiB(1));
    if (request_.exclusive) {
      return {.reason = &kNoWholeCards,
              .subject = names::kWholeGpu,
              .wanted = request_.cards,
              .available = size_of(ledger.cards_with_room(request_) & accepted),
              .eviction_may_help = would_fit_if_empty};
    }
    if (present < request_.cards)
      return {.reason = &kTooFewCards, .wanted = request_.cards, .available = present};
    const MiB room = std::min(room_on_each_of(request_.cards, ledger, accepted),
                              MiB(ledger.left_in_all().count() / request_.cards));
    if (room >= request_.per_card)
      return {.reason = &kNoShareSlot, .eviction_may_help = request_.slots <= ledger.inventory().share_slots};
    return {.reason = &kNoCardHasRoom,
            .subject = request_.resource(),
            .detail = request_.cards == 1 ? "any one card" : "enough cards",
            .wanted = request_.per_card.count(),
            .available = room.count(),
            .on_cards = request_.cards,
            .eviction_may_help = would_fit_if_empty};
  }

  CardFinder finder_;
  const GpuRequest& request_;
  bool overrides_cards_;
};

}  // namespace

std::unique_ptr<Check> card_memory_rule(const PodInfo& pod, const ClusterView& /*view*/) {
  return pod.demand.gpu ? std::make_unique<CardCheck>(pod) : nullptr;
}

}  // namespace gpushare::scheduler

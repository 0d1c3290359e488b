#include "agent/core/adoption.h"

#include "agent/core/tenants.h"
#include "allocator/annotations.h"
#include "allocator/card_choice.h"
#include "allocator/card_search.h"
#include "allocator/holds.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

constexpr std::string_view kAdvice =
    "set spec.schedulerName to gpushare-scheduler, which waits for a card with room";

// The node as a pod with no record finds it.
class Vacancy {
 public:
  Vacancy(const Scene& scene, const kube::Pod& pod, const GpuRequest& request)
      : scene_(scene), pod_(pod), request_(request), room_{.allocatable = scene.node.allocatable} {
    std::vector<Card> cards = scene.cards;
    apply_cordons(scene.node, cards);
    room_.cards = Ledger(Inventory{.cards = std::move(cards)});
    for (const kube::Pod& other : scene.pods) {
      if (is_in_the_way(other)) room_.book(demand_of(other), held_by(other));
    }
  }

  const NodeRoom& room() const { return room_; }

  // Those that it must not have, room or not.
  CardSet barred(const Choice& choice) const {
    CardSet barred;
    if (request_.exclusive) {
      for (std::size_t slot = 0; slot < scene_.cards.size(); ++slot)
        barred[slot] = !choice.offers(scene_.cards[slot].uuid);
      return barred;
    }
    for (const kube::Pod& other : scene_.pods) {
      if (is_in_the_way(other) && keep_apart(pod_, other)) barred |= room_.cards.set_of(held_by(other));
    }
    return barred;
  }

  // Those that it gets only for want of others. A share would rather have the cards that Aliyun's or ACK's
  // annotations name. Whole cards would rather not be those for which a hold announces a share.
  CardSet second_best() const {
    if (!request_.exclusive) return ~room_.cards.set_of(recorded_allocation(pod_));
    Allocation wanted_by_holds;
    for (const kube::Pod& other : scene_.pods) {
      if (is_hold(other) && !other.finished())
        wanted_by_holds.push_back({.uuid = std::string(held_card(other))});
    }
    return room_.cards.set_of(wanted_by_holds);
  }

 private:
  Allocation held_by(const kube::Pod& other) const { return cards_held(other, scene_.roster, scene_.cards); }

  bool is_in_the_way(const kube::Pod& other) const {
    if (other.finished() || !(scene_.came_before(other, pod_) || has_own_record(other))) return false;
    // The kubelet knows which whole cards are taken, also where the agent does not.
    return !(request_.exclusive && takes_whole_cards(other) && held_by(other).empty());
  }

  const Scene& scene_;
  const kube::Pod& pod_;
  const GpuRequest& request_;
  NodeRoom room_;
};

std::string want_of_room(const GpuRequest& request, const Ledger& ledger) {
  if (request.exclusive) return "too few are free of shares and in service";
  if (request.cards > 1)
    return fmt::format("fewer than {} have room for {}", request.cards, share_text(request));
  return fmt::format("none has room for {} (the largest free share is {})", share_text(request),
                     amount_text(ledger.largest_room(), request.resource()));
}

std::string describe_lack(CardSearch::Lack lack, const GpuRequest& request, const Ledger& ledger) {
  using enum CardSearch::Lack;
  if (lack == kModel) return "none is of a model that it accepts";
  if (lack == kNvlink) return fmt::format("NVLink joins no {} of those with room", request.cards);
  if (lack == kNotBarred && !request.exclusive) return "those with room have a replica of it";
  return want_of_room(request, ledger);
}

// Whole cards are meant for the default scheduler's pods too, and shares are not.
Notice adoption_notice(const std::vector<Card>& cards, const GpuRequest& request) {
  std::vector<std::string> named;
  named.reserve(cards.size());
  for (const Card& card : cards) named.push_back(fmt::format("card {} ({})", card.index, card.uuid));
  std::string note = fmt::format("Given {} by the node", join(named, ", "));
  if (!request.exclusive) note += fmt::format(", as gpushare-scheduler did not place the pod: {}", kAdvice);
  return {"CardChosenByNode", std::move(note), !request.exclusive};
}

}  // namespace

Result<Adoption> adopt(const Scene& scene, const kube::Pod& pod, const Choice& choice, const Policy& policy,
                       WallTime now) {
  const Demand demand = demand_of(pod);
  GPUSHARE_CHECK(demand.gpu);
  const GpuRequest& request = *demand.gpu;
  const CardWishes wishes = *read_card_wishes(pod);
  const Vacancy vacancy(scene, pod, request);
  const Ledger& ledger = vacancy.room().cards;

  const CardSearch search(request, wishes);
  const CardSet barred = vacancy.barred(choice);
  CardSearch::Found found = search.on(ledger, barred | vacancy.second_best());
  if (found.lack != CardSearch::Lack::kNothing) found = search.on(ledger, barred);
  if (found.lack != CardSearch::Lack::kNothing) {
    return fail("it came with no card, and {}: {}", describe_lack(found.lack, request, ledger), kAdvice);
  }

  const Allocation picked =
      pick_cards(card_policy(wishes, scene.node, policy), vacancy.room(), demand, found.cards);
  const std::vector<Card> cards = cards_in(ledger, ledger.set_of(picked));
  return Adoption{cards, allocation_annotations(pod, request, picked, ledger, now),
                  adoption_notice(cards, request)};
}

}  // namespace gpushare::agent

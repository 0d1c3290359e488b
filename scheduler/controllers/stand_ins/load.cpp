#include "scheduler/controllers/stand_ins/load.h"

#include <algorithm>

#include "allocator/card_wishes.h"
#include "allocator/names.h"

namespace gpushare::scheduler {
namespace {

// For a pool that has had no node yet: about a T4's, the smallest whole card in the clouds.
constexpr MiB kAssumedCard = kGiB * 16;

bool shuns(const PodInfo& pod, const PodInfo& other) {
  return std::ranges::any_of(pod.spec().anti_affinity.required, [&](const kube::PodAffinityTerm& term) {
    return term.pods && term.pods->matches(other.meta().labels);
  });
}

bool cannot_share_a_card(const PodInfo& a, const PodInfo& b) {
  const std::vector<kube::HostPort>& ports = a.spec().host_ports;
  return keep_apart(*a.object, *b.object) || shuns(a, b) || shuns(b, a) ||
         std::ranges::find_first_of(ports, b.spec().host_ports) != ports.end();
}

}  // namespace

Load::Load(const Passenger& first) : outlook_(first.outlook) {
  const GpuRequest& request = first.pod->demand.gpu.value();
  const NodeState* node = outlook_->smallest;
  const MiB card = node != nullptr ? node->cards().largest_possible() : kAssumedCard;
  rooms_.assign(request.cards, request.exclusive ? MiB(0) : std::max(card, request.per_card));
  request_.set(names::kWholeGpu, request.cards);
  add(first);
}

bool Load::try_to_add(const Passenger& passenger) {
  const PodInfo& pod = *passenger.pod;
  if (!has_room_for(pod) || !destination().is_within(passenger.outlook->destination) ||
      std::ranges::any_of(pods_, [&](const PodInfo* other) { return cannot_share_a_card(pod, *other); })) {
    return false;
  }
  add(passenger);
  return true;
}

bool Load::has_room_for(const PodInfo& pod) const {
  const GpuRequest* share = pod.share();
  if (share == nullptr || std::ssize(pods_) == kShareSlotsPerCard ||
      rooms_.end() - std::ranges::lower_bound(rooms_, share->per_card) < share->cards) {
    return false;
  }
  if (outlook_->smallest == nullptr) return true;
  const kube::Resources& node = outlook_->smallest->room().allocatable;
  return taken_.cpu() + pod.demand.resources.cpu() <= node.cpu() &&
         taken_.memory() + pod.demand.resources.memory() <= node.memory();
}

void Load::add(const Passenger& passenger) {
  const Demand& demand = passenger.pod->demand;
  const GpuRequest& request = demand.gpu.value();
  const auto tightest = std::ranges::lower_bound(rooms_, request.per_card);
  std::for_each_n(tightest, request.cards, [&](MiB& room) { room = room - request.per_card; });
  std::ranges::sort(rooms_);
  pods_.push_back(passenger.pod);
  taken_ += demand.resources;
  if (passenger.counted) return;

  kube::Resources uncounted;
  for (const std::string_view each : {"cpu", "memory"}) uncounted.set(each, demand.resources.get(each));
  if (outlook_->smallest != nullptr) {
    request_ += uncounted;
  } else {
    // A sum might fit no node of the pool, and then none would come.
    request_.raise_to(uncounted);
  }
}

}  // namespace gpushare::scheduler

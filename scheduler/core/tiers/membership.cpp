#include "scheduler/core/tiers/membership.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace gpushare::scheduler {
namespace {

using GroupKey = std::vector<std::string_view>;

GroupKey group_key(const kube::Pod& pod, const kube::ResourcePolicy& policy) {
  GroupKey key;
  for (const std::string& label : policy.match_label_keys) key.push_back(pod.meta.labels.get(label));
  return key;
}

bool follows(const PodInfo& pod, const kube::ResourcePolicy& policy, const ClusterView& view) {
  return pod.meta().ns == policy.meta.ns && policy.pods.matches(pod.meta().labels) &&
         !comes_with_its_node(*pod.object) && policy_of(*pod.object, view.catalog()) == &policy;
}

struct Member {
  const PodInfo* pod = nullptr;
  std::vector<std::size_t> units;  // Those that have its node.
};

// Those with the fewest units to choose from come first, and then the oldest.
std::vector<Member> in_seating_order(const std::vector<const PodInfo*>& pods,
                                     const kube::ResourcePolicy& policy, const ClusterView& view) {
  std::vector<Member> members;
  for (const PodInfo* pod : pods) {
    const NodeState* node = view.find_node(pod->node);
    Member member{pod};
    for (std::size_t index = 0; node != nullptr && index < policy.units.size(); ++index) {
      const kube::ResourcePolicy::Unit& unit = policy.units[index];
      if (unit.is_of_nodes() && unit.node_selector.matches(node->labels())) member.units.push_back(index);
    }
    if (!member.units.empty()) members.push_back(std::move(member));
  }
  std::ranges::sort(members, {}, [](const Member& member) {
    return std::tuple(member.units.size(), member.pod->meta().created, std::string_view(member.pod->uid()));
  });
  return members;
}

// Where units overlap, they fill in order, and the last takes what is over. So no record on a pod is needed.
std::size_t unit_for(const Member& member, const kube::ResourcePolicy& policy, const Group& group) {
  const auto vacant = std::ranges::find_if(member.units, [&](std::size_t index) {
    return group.uses[index].vacancies(policy.units[index], member.pod->demand.resources) > 0;
  });
  return vacant != member.units.end() ? *vacant : member.units.back();
}

Group seat(const std::vector<const PodInfo*>& pods, const kube::ResourcePolicy& policy,
           const ClusterView& view) {
  Group group{.uses = std::vector<UnitUse>(policy.units.size())};
  for (const Member& member : in_seating_order(pods, policy, view)) {
    const auto [pod, unit] = group.seats.emplace_back(Seat{member.pod, unit_for(member, policy, group)});
    UnitUse& use = group.uses[unit];
    use.has_terminating_pod |= pod->meta().terminating;
    if (policy.ignore_terminating_pods && pod->meta().terminating) continue;
    if (policy.ignore_previous_pods && pod->object->started.value_or(WallTime::max()) < policy.meta.created)
      continue;
    ++use.pods;
    use.resources += pod->demand.resources;
  }
  return group;
}

}  // namespace

const kube::ResourcePolicy* policy_of(const kube::Pod& pod, const Catalog& catalog) {
  const Catalog::Shelf& shelf = catalog.shelf(kube::Kind::kResourcePolicy);
  if (shelf.empty()) return nullptr;
  const std::string prefix = pod.meta.ns + "/";
  const kube::ResourcePolicy* oldest = nullptr;
  for (auto entry = shelf.lower_bound(prefix); entry != shelf.end() && entry->first.starts_with(prefix);
       ++entry) {
    const auto* policy = std::get<kube::Ref<kube::ResourcePolicy>>(entry->second).get();
    if (policy->pods.matches(pod.meta.labels) &&
        (oldest == nullptr || policy->meta.created < oldest->meta.created))
      oldest = policy;
  }
  return oldest;
}

std::int64_t UnitUse::vacancies(const kube::ResourcePolicy::Unit& unit,
                                const kube::Resources& requests) const {
  std::int64_t left = unit.most_pods ? *unit.most_pods - pods : kMaxAmount;
  for (const auto& [name, most] : unit.most_resources) {
    if (const std::int64_t each = requests.get(name); each > 0)
      left = std::min(left, saturating_add(most, -resources.get(name)) / each);
  }
  return std::max<std::int64_t>(left, 0);
}

Group group_beside(const kube::Pod& pod, const kube::ResourcePolicy& policy, const ClusterView& view) {
  const GroupKey key = group_key(pod, policy);
  const auto belongs = [&](const PodInfo& other) {
    return follows(other, policy, view) && other.uid() != pod.meta.uid &&
           group_key(*other.object, policy) == key;
  };
  std::vector<const PodInfo*> members;
  for (const auto& [uid, other] : view.pods()) {
    if (belongs(other)) members.push_back(&other);
  }
  for (const auto& [uid, other] : view.nominees()) {
    if (belongs(other) && view.find_pod(other.uid()) == nullptr &&
        other.spec().priority >= pod.spec->priority)
      members.push_back(&other);
  }
  return seat(members, policy, view);
}

std::vector<Seat> seats_under(const kube::ResourcePolicy& policy, const ClusterView& view) {
  std::map<GroupKey, std::vector<const PodInfo*>> groups;
  for (const auto& [uid, pod] : view.pods()) {
    if (follows(pod, policy, view)) groups[group_key(*pod.object, policy)].push_back(&pod);
  }
  std::vector<Seat> seats;
  for (const auto& [key, members] : groups)
    std::ranges::copy(seat(members, policy, view).seats, std::back_inserter(seats));
  return seats;
}

}  // namespace gpushare::scheduler

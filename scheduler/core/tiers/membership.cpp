#include "scheduler/core/tiers/membership.h"

#include <algorithm>
#include <map>
#include <optional>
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
         policy_of(*pod.object, view.catalog()) == &policy;
}

// Where units overlap, they fill in order, and the last takes what is over. So no record on a pod is needed.
std::optional<std::size_t> unit_for(const PodInfo& pod, const NodeState& node,
                                    const kube::ResourcePolicy& policy, const Group& group) {
  std::optional<std::size_t> last;
  for (std::size_t index = 0; index < policy.units.size(); ++index) {
    const kube::ResourcePolicy::Unit& unit = policy.units[index];
    if (!unit.is_of_nodes() || !unit.node_selector.matches(node.labels())) continue;
    if (group.uses[index].vacancies(unit, pod.demand.resources) > 0) return index;
    last = index;
  }
  return last;
}

Group seat(std::vector<const PodInfo*> members, const kube::ResourcePolicy& policy, const ClusterView& view) {
  std::ranges::sort(members, {},
                    [](const PodInfo* pod) { return std::tie(pod->meta().created, pod->uid()); });
  Group group{.uses = std::vector<UnitUse>(policy.units.size())};
  for (const PodInfo* pod : members) {
    const NodeState* node = view.find_node(pod->node);
    const std::optional<std::size_t> unit =
        node != nullptr ? unit_for(*pod, *node, policy, group) : std::nullopt;
    if (!unit) continue;
    group.seats.push_back({pod, *unit});
    UnitUse& use = group.uses[*unit];
    use.has_terminating_pod |= pod->meta().terminating;
    if (policy.ignore_terminating_pods && pod->meta().terminating) continue;
    if (policy.ignore_previous_pods &&
        pod->object->status.started.value_or(WallTime::max()) < policy.meta.created)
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
    if (belongs(other) && view.find_pod(uid) == nullptr && other.spec().priority >= pod.spec.priority)
      members.push_back(&other);
  }
  return seat(std::move(members), policy, view);
}

std::vector<Seat> seats_under(const kube::ResourcePolicy& policy, const ClusterView& view) {
  std::map<GroupKey, std::vector<const PodInfo*>> groups;
  for (const auto& [uid, pod] : view.pods()) {
    if (follows(pod, policy, view)) groups[group_key(*pod.object, policy)].push_back(&pod);
  }
  std::vector<Seat> seats;
  for (auto& [key, members] : groups)
    std::ranges::copy(seat(std::move(members), policy, view).seats, std::back_inserter(seats));
  return seats;
}

}  // namespace gpushare::scheduler

#include "scheduler/controllers/stand_ins/boarding.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

// Some milliseconds, unless a single cohort takes longer.
constexpr std::int64_t kMostWork = 100'000;
constexpr std::int64_t kWorkToPrepareRules = 20;

// For a pod that the autoscaler acts on by itself. If a stand-in came at once, the two could make different
// pools grow; later it finds the pod's node on its way, or else wakes a pool that the pod cannot.
constexpr Duration kHeadStart = std::chrono::seconds(30);

std::string group_of(const kube::Pod& pod, const kube::ResourcePolicy& policy) {
  std::string group = policy.meta.full_name();
  for (const std::string& label : policy.match_label_keys)
    group += fmt::format(" {}", pod.meta.labels.get(label));
  return group;
}

}  // namespace

std::vector<Passenger> Boarding::passengers_of(const std::vector<Cohort>& cohorts) {
  for (const Cohort& cohort : cohorts) {
    if (work_ < kMostWork) board(cohort);
  }
  std::ranges::sort(passengers_, has_earlier_turn, &Passenger::pod);
  return passengers_;
}

void Boarding::board(const Cohort& cohort) {
  const std::vector<const Outlook*> outlooks = outlooks_of(cohort);
  if (std::ranges::count(outlooks, nullptr) == std::ssize(outlooks)) return;
  work_ += std::ssize(view_.nodes());
  const auto [overlooked, fits_alone] = totals_.place(cohort);
  for (std::size_t i = 0; i < cohort.size(); ++i) {
    if (outlooks[i] == nullptr) continue;
    const PodInfo& pod = *cohort[i];
    // Of a pool that has had no node, the autoscaler knows the whole cards and no more.
    const bool understood = pod.share() == nullptr || outlooks[i]->smallest != nullptr;
    const bool counted = understood && i >= overlooked;
    if (counted && pod.share() == nullptr) continue;
    const bool has_head_start = counted && !fits_alone && now_ - pod.meta().created < kHeadStart;
    provisional_ |= has_head_start;
    if (!has_head_start) passengers_.push_back({&pod, outlooks[i], counted});
  }
}

std::vector<const Outlook*> Boarding::outlooks_of(const Cohort& cohort) {
  const PodInfo& pod = *cohort.front();
  const std::optional<Tiers> tiers = Tiers::of(pod, view_);
  if (tiers || pod.spec().depends_on_peers()) work_ += std::ssize(view_.pods());
  Destination anywhere = Destination::of(*pod.object, view_.catalog());
  if (tiers) return outlooks_by_unit(cohort, anywhere, *tiers);
  std::vector<const Outlook*> outlooks(cohort.size(), outlook_within(std::move(anywhere), pod));
  return outlooks;
}

// A pod counts against the first unit that has a place left. Its stand-in may also go to the later ones,
// since nothing tells which pools can grow.
std::vector<const Outlook*> Boarding::outlooks_by_unit(const Cohort& cohort, const Destination& anywhere,
                                                       const Tiers& tiers) {
  const PodInfo& pod = *cohort.front();
  const std::string group = group_of(*pod.object, tiers.policy());
  provisional_ |= tiers.moves_on_at().has_value();
  std::vector<kube::NodeSelectorTerm> units;
  for (const Tiers::Open& open : tiers.open()) {
    units.push_back({.labels = open.unit->node_selector});
    // An empty term would match no node, and an empty unit has them all.
    if (units.back() == kube::NodeSelectorTerm())
      units.back().labels.requirements.push_back(
          {std::string(kube::kHostnameLabel), kube::Requirement::Operator::kExists});
  }
  std::vector<const Outlook*> outlooks;
  for (const Tiers::Open& open : tiers.open()) {
    std::int64_t& spoken_for = spoken_for_[{group, open.index}];
    const std::int64_t count =
        std::min(std::ssize(cohort) - std::ssize(outlooks), open.vacancies - spoken_for);
    if (count > 0) {
      Destination destination = anywhere;
      destination.narrow(units);
      outlooks.insert(outlooks.end(), count, outlook_within(std::move(destination), pod));
      spoken_for += count;
    }
    units.erase(units.begin());
  }
  outlooks.resize(cohort.size());
  return outlooks;
}

const Outlook* Boarding::outlook_within(Destination destination, const PodInfo& pod) {
  work_ += kWorkToPrepareRules + std::ssize(pools_.all());
  std::optional<Outlook> found = outlook_of(pod, std::move(destination), pools_, view_);
  return found ? &outlooks_.emplace_back(*std::move(found)) : nullptr;
}

}  // namespace gpushare::scheduler

#include "agent/usage/evictions.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace gpushare::agent {

void Evictions::Streaks::begin_look(Instant time) {
  time_ = time;
  before_ = std::exchange(current_, {});
}

Duration Evictions::Streaks::extend(const std::string& key) {
  const Instant start = before_.try_emplace(key, time_).first->second;
  current_[key] = start;
  return time_ - start;
}

std::vector<Eviction> Evictions::due(const Accounts& accounts, Instant time) {
  streaks_.begin_look(time);
  std::vector<Eviction> evictions;
  if (rules_.from_lost_cards) evictions = from_dead_cards(accounts);
  if (rules_.grace) std::ranges::move(over_share(accounts, *rules_.grace), std::back_inserter(evictions));
  return evictions;
}

std::optional<std::string> Evictions::cause_of_death(const CardAccount& card) {
  const std::chrono::seconds period = rules_.recovery_period;
  // The driver may tell of a loss only once, so it is remembered until the card answers.
  const std::string loss = "lost " + card.card.uuid;
  const bool lost = !card.sample && (card.lost || card.faulty || streaks_.held_at_last_look(loss));
  if (lost && streaks_.extend(loss) >= period) {
    return fmt::format("has been lost to the driver for {} s", period.count());
  }
  // A passing fault counts for one period, so twice that takes fault after fault.
  if (card.faulty && streaks_.extend("faulty " + card.card.uuid) > period * 2) {
    return fmt::format("has kept raising hardware faults for {} s", period.count() * 2);
  }
  return std::nullopt;
}

std::vector<Eviction> Evictions::from_dead_cards(const Accounts& accounts) {
  std::vector<Eviction> evictions;
  for (const CardAccount& card : accounts) {
    const std::optional<std::string> cause = cause_of_death(card);
    if (!cause) continue;
    const std::string message =
        fmt::format("the pod's card {} ({}) {}", card.card.index, card.card.uuid, *cause);
    for (const PodAccount& pod : card.pods) {
      if (pod.share) evictions.push_back({pod.uid, {EvictionMark::Reason::kCardLost, message}});
    }
  }
  return evictions;
}

std::vector<Eviction> Evictions::over_share(const Accounts& accounts, std::chrono::seconds grace) {
  std::multimap<MiB, Eviction, std::greater<>> by_excess;
  for (const CardAccount& card : accounts) {
    for (const PodAccount& pod : card.pods) {
      if (pod.excess() == MiB(0) || streaks_.extend(pod.uid + " over " + card.card.uuid) < grace) continue;
      std::string message =
          fmt::format("the pod {}, and has been over it for {} s", describe_excess(card, pod), grace.count());
      by_excess.emplace(pod.excess(),
                        Eviction{pod.uid, {EvictionMark::Reason::kOverShare, std::move(message)}});
    }
  }
  std::vector<Eviction> evictions;
  evictions.reserve(by_excess.size());
  for (auto& [excess, eviction] : by_excess) evictions.push_back(std::move(eviction));
  return evictions;
}

}  // namespace gpushare::agent

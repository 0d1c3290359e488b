#include "agent/usage/reporter.h"

#include <algorithm>

namespace gpushare::agent {
namespace {

constexpr MiB kLeastStep{256};
constexpr std::int64_t kStepsInAmount = 10;

UsageReport report_of(const Accounts& accounts, const Peaks& peaks, WallTime time) {
  UsageReport report{.time = time};
  for (const CardAccount& card : accounts) {
    if (!card.measured) continue;
    CardUse& use = report.cards.emplace_back(CardUse{{card.card.index, card.card.uuid}, card.stray});
    for (const PodAccount& pod : card.pods) {
      if (pod.share) use.pods[pod.uid] = {pod.used(), peaks.of(pod, card.card)};
    }
  }
  return report;
}

bool is_a_step(MiB from, MiB to) {
  return std::max(from - to, to - from) >= std::max(kLeastStep, MiB(from.count() / kStepsInAmount));
}

bool pod_change_matters(const PodUse& shown, const PodAccount& pod, MiB peak) {
  const auto matters = [&](MiB from, MiB to) {
    return is_a_step(from, to) || pod.would_exceed(from) != pod.would_exceed(to);
  };
  return matters(shown.used, pod.used()) || matters(shown.peak, peak);
}

bool card_change_matters(const CardUse* shown, const CardAccount& card, const Peaks& peaks) {
  if (shown == nullptr || !card.measured) return (shown != nullptr) != card.measured;
  MiB used = card.stray;
  for (const PodAccount& pod : card.pods) {
    if (!pod.share) continue;
    const auto before = shown->pods.find(pod.uid);
    if (before == shown->pods.end() || pod_change_matters(before->second, pod, peaks.of(pod, card.card))) {
      return true;
    }
    used += pod.used();
  }
  return is_a_step(shown->stray, card.stray) || is_a_step(shown->used(), used);
}

}  // namespace

std::optional<UsageReport> Reporter::next(const UsageReport& shown, const Accounts& accounts,
                                          const Peaks& peaks, Instant now, WallTime wall_time) {
  UsageReport report = report_of(accounts, peaks, wall_time);
  // A report from the future would look fresh for too long.
  const bool heartbeat = !report.cards.empty() && abs(wall_time - shown.time) >= UsageReport::kHeartbeat;
  const bool changed = shown.cards.size() != report.cards.size() ||
                       std::ranges::any_of(accounts, [&](const CardAccount& card) {
                         return card_change_matters(shown.find(card.card.uuid), card, peaks);
                       });
  return (heartbeat || changed) && take_turn(now) ? std::optional(std::move(report)) : std::nullopt;
}

bool Reporter::take_turn(Instant now) {
  if (now < earliest_) return false;
  paid_off_ = std::max(paid_off_, now) + kPeriod;
  earliest_ = std::max(now + kLeastPause, paid_off_ - kPeriod * (kBurst - 1));
  return true;
}

}  // namespace gpushare::agent

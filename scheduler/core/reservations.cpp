#include "scheduler/core/reservations.h"

#include "common/backoff.h"

namespace gpushare::scheduler {
namespace {

constexpr Backoff kBindBackoff{std::chrono::milliseconds(250), std::chrono::seconds(10)};

}  // namespace

void Reservations::reserve(Bind bind, Effects& effects) {
  Record& record = records_[bind.pod->meta.uid];
  GPUSHARE_CHECK(!record.reserved);
  // A pod that comes back unbound may have an older write out, whose answer would pass for this one's.
  record.in_doubt = in_flight_.contains(bind.pod->meta.uid);
  record.reserved = std::move(bind);
  send(*record.reserved, effects);
}

std::optional<Reservations::Setback> Reservations::answered(const BindAnswered& answer, Instant now) {
  const auto sent = in_flight_.find(answer.uid);
  GPUSHARE_CHECK(sent != in_flight_.end());
  in_flight_.erase(sent);
  const auto found = records_.find(answer.uid);
  if (found == records_.end() || answer.outcome == WriteOutcome::kApplied) return std::nullopt;

  Record& record = found->second;
  record.in_doubt |= answer.outcome == WriteOutcome::kUnknown;
  const Instant retry = now + kBindBackoff.after(++record.failures);
  if (record.in_doubt) {
    resends_.set(answer.uid, retry);
    return Setback{record.failures};
  }
  record.reserved.reset();
  return Setback{record.failures, retry};
}

std::optional<Bind> Reservations::settle(const std::string& uid) {
  const auto record = records_.extract(uid);
  if (!record) return std::nullopt;
  resends_.cancel(uid);
  return std::move(record.mapped().reserved);
}

bool Reservations::resend_one_due(Instant now, Effects& effects) {
  const std::optional<std::string> uid = resends_.take_due(now);
  if (uid) send(*records_.at(*uid).reserved, effects);
  return uid.has_value();
}

void Reservations::send(const Bind& bind, Effects& effects) {
  in_flight_.insert(bind.pod->meta.uid);
  effects.emplace_back(bind);
}

}  // namespace gpushare::scheduler

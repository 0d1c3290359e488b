#include "tests/scheduler/rig.h"

#include "allocator/annotations.h"
#include "common/text.h"

namespace gpushare::test {

Rig::Rig(const Objects& cluster, scheduler::Settings settings) : core_(std::move(settings)) {
  for (const kube::Object& object : cluster) change(object);
  for (std::size_t kind = 0; kind < kube::kKindCount; ++kind) {
    step(scheduler::FeedChanged{static_cast<kube::Kind>(kind), true});
  }
}

void Rig::step(const scheduler::Input& input) {
  const WallTime wall(std::chrono::floor<WallTime::duration>(now_.time_since_epoch()));
  for (const scheduler::Effect& effect : core_.step(input, {now_, wall})) {
    std::visit([this](const auto& alternative) { this->take(alternative); }, effect);
  }
}

std::string Rig::run(Duration duration) {
  const Instant end = now_ + duration;
  for (int ticks = 0; core_.next_wakeup() <= end; ++ticks) {
    GPUSHARE_CHECK(ticks < 10'000);
    now_ = std::max(now_, core_.next_wakeup());
    step(scheduler::Tick{});
  }
  now_ = end;
  return join(std::exchange(writes_, {}), "; ");
}

std::string Rig::events() { return join(std::exchange(events_, {}), "; "); }

void Rig::take(const scheduler::Bind& bind) {
  kube::Pod bound = *bind.pod;
  bound.meta.annotations = bind.annotations;
  std::string write = fmt::format("bind {} to {}", bound.meta.name, bind.node);
  for (const CardId& card : recorded_allocation(bound)) write += fmt::format("/{}", card.index);
  writes_.push_back(std::move(write));
  last_bind_ = bind;
}

void Rig::take(const scheduler::SetCondition& update) {
  const auto& [condition, node] = update.status;
  statuses_[update.pod->meta.name].push_back(condition.reason + ": " + condition.message);
  nominated_nodes_[update.pod->meta.name] = node;
  if (!applies_status) return;

  auto patched = std::make_shared<kube::Pod>(*update.pod);
  patched->meta.resource_version += "0";
  patched->status.edit().not_scheduled = condition;
  patched->status.edit().nominated_node = node;
  step(scheduler::ConditionAnswered{patched->meta.uid});
  change(kube::Ref<kube::Pod>(patched));
}

void Rig::take(const scheduler::Evict& eviction) {
  writes_.push_back("evict " + eviction.victim->meta.name);
  last_eviction_ = eviction;
}

void Rig::take(const scheduler::ChooseVolume& choice) {
  if (const auto* claim = std::get_if<kube::Ref<kube::Claim>>(&choice.changed)) {
    writes_.push_back(fmt::format("provision {} on {}", (*claim)->meta.name, (*claim)->selected_node));
  } else {
    const kube::Volume& volume = *std::get<kube::Ref<kube::Volume>>(choice.changed);
    writes_.push_back(
        fmt::format("give {} to {}", volume.meta.name, volume.claim_ref ? volume.claim_ref->name : ""));
  }
  last_choice_ = choice;
}

void Rig::take(const scheduler::RecordEvent& record) {
  if (record.event.reason == "FailedScheduling") {
    ++failure_events_;
  } else {
    events_.push_back(record.event.reason + " " + record.event.regarding.name);
  }
}

}  // namespace gpushare::test

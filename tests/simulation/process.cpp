#include "tests/simulation/process.h"

#include <algorithm>

#include "common/overloaded.h"
#include "tests/simulation/api_server.h"
#include "tests/simulation/hold_keeper.h"
#include "tests/simulation/narration.h"

namespace gpushare::simulation {
namespace {

using namespace scheduler;

Settings any_settings(test::Dice& dice, bool holds) {
  const std::vector<std::string> policies = policy_names();
  return {.policy = *make_policy(dice.pick(policies)),
          .most_writes_in_flight = dice.one_of({1, 3, 64}),
          .protected_namespaces = {kProtectedNamespace},
          .holds = holds};
}

Input answer_to(const Bind& bind, WriteOutcome outcome) { return BindAnswered{bind.pod->meta.uid, outcome}; }
Input answer_to(const SetCondition& update, WriteOutcome outcome) {
  return ConditionAnswered{update.pod->meta.uid, outcome};
}
Input answer_to(const Evict& eviction, WriteOutcome outcome) { return EvictAnswered{eviction, outcome}; }
Input answer_to(const ChooseVolume& choice, WriteOutcome outcome) { return VolumeAnswered{choice, outcome}; }

}  // namespace

Process::Process(Stage& stage, Store& store, bool holds)
    : stage_(stage), store_(store), core_(any_settings(stage.dice, holds)) {
  for (std::size_t kind = 0; kind < kube::kKindCount; ++kind) {
    feeds_.emplace_back(static_cast<kube::Kind>(kind), stage_, store_, told_,
                        [this](const Input& input) { step(input); });
  }
}

Process::~Process() {
  stage_.cancel(this);
  stage_.cancel(&core_);
}

void Process::interrupt_a_feed() {
  Feed& feed = stage_.dice.percent(40) ? feeds_.at(static_cast<std::size_t>(kube::Kind::kPod))
                                       : stage_.dice.pick(feeds_);
  feed.interrupt();
}

void Process::check_for_leaks() const {
  const World& world = store_.world();
  require(core_.writes_in_flight() == 0, "a write is still counted as in flight");
  require(core_.view().pods().size() == tenants_of(world).size(), "a reservation has leaked");
  for (const auto& [uid, nominee] : core_.view().nominees()) {
    const Pod* pod = world.find<Pod>(nominee.uid());
    require(pod != nullptr && pod->waits() && pod->nominated_node == nominee.node,
            "a nomination has leaked: ", nominee.uid());
  }
}

void Process::step(const Input& input) {
  if (stage_.tracing()) stage_.trace(narrate(input));
  if (const auto* answer = std::get_if<BindAnswered>(&input)) auditor_.note(*answer);

  const Instant now = stage_.now();
  const WallTime wall(std::chrono::floor<WallTime::duration>(now.time_since_epoch()));
  for (const Effect& effect : core_.step(input, {now, wall})) {
    if (stage_.tracing()) stage_.trace(narrate(effect));
    std::visit(Overloaded{[&](const RecordEvent& record) {
                            require(record.event.reason != kForeignBindReason, "it disowned a bind");
                            stage_.count("event " + record.event.reason);
                          },
                          [](const Decided&) {}, [](const Scheduled&) {},
                          [&](const auto& write) { this->send(write); }},
               effect);
  }

  if (core_.settings().holds && core_.view_is_current() && !std::exchange(holds_due_, true)) {
    stage_.after(stage_.up_to(stage_.strikes("slow hold") ? Duration(1min) : 50ms), this, [this] {
      holds_due_ = false;
      if (core_.view_is_current()) keep_holds(core_.view(), store_, stage_);
    });
  }

  // The core is ticked only when it asks to be, so nothing hides a missed wake-up.
  stage_.cancel(&core_);
  if (const Instant wakeup = core_.next_wakeup(); wakeup != kNever) {
    const Duration lag = stage_.up_to(stage_.strikes("slow tick") ? 500ms : 2ms);
    stage_.after(std::max(wakeup, now) - now + lag, &core_, [this] { step(Tick{}); });
  }
}

template <typename Write>
void Process::send(const Write& write) {
  require(std::ranges::all_of(feeds_, &Feed::current), "it wrote while it knew its view to be stale");
  auditor_.check(write);

  const auto latency = [this] { return stage_.up_to(stage_.strikes("slow write") ? Duration(10s) : 20ms); };
  const auto answer = [=, this](WriteOutcome outcome) {
    stage_.after(latency(), this, [=, this] { step(answer_to(write, outcome)); });
  };
  const auto land_unseen = [=, this](Duration delay) {
    stage_.after(delay, this, [=, this] { land(write, store_, stage_); });
    answer(WriteOutcome::kUnknown);
  };
  if (stage_.strikes("refused write")) return answer(WriteOutcome::kRefused);
  if (stage_.strikes("lost write")) return answer(WriteOutcome::kUnknown);
  if (stage_.strikes("lost reply")) return land_unseen(0s);
  if (stage_.strikes("write lands late")) return land_unseen(stage_.up_to(5min));
  stage_.after(latency(), this, [=, this] { answer(land(write, store_, stage_)); });
}

}  // namespace gpushare::simulation

#include "agent/app/card_monitor.h"

#include <spdlog/spdlog.h>

#include <condition_variable>

namespace gpushare::agent {
namespace {

constexpr std::chrono::seconds kSurveyPeriod{2};
// The wait for an XID cannot be interrupted, so this is also how long the agent can take to stop.
constexpr std::chrono::milliseconds kXidPatience{250};
// A card that comes back may need a new handle, which only a new session gives.
constexpr int kTroubledSurveysPerSession = 30;
constexpr std::chrono::seconds kDriverIsStuck{60};

void pause(Duration length, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
}

}  // namespace

CardMonitor::CardMonitor(std::string library, Duration recovery_period, std::function<void()> on_change)
    : library_(std::move(library)),
      on_change_(std::move(on_change)),
      state_(State{.health = Health(recovery_period)}),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::optional<CardMonitor::Reading> CardMonitor::read() {
  return state_.with([](State& state) -> std::optional<Reading> {
    if (!state.last_survey) return std::nullopt;
    if (const Instant now = instant_now(); now - *state.last_survey > kDriverIsStuck) {
      state.health.surveyed({}, now);
      state.trouble = "a call to NVIDIA's driver does not return";
    }
    return Reading{state.health.gpus(), state.trouble, state.driver_version, state.sample};
  });
}

void CardMonitor::blame(const std::string& uuid, const std::string& cause) {
  state_.with([&](State& state) { state.health.blame(uuid, cause, instant_now()); });
}

void CardMonitor::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (const auto session = nvml::Session::open(library_)) {
      watch(**session, stop);
    } else {
      report({.trouble = session.error().message}, {.time = instant_now()});
      pause(kSurveyPeriod, stop);
    }
  }
}

// Returns when the session should be replaced.
void CardMonitor::watch(nvml::Session& session, const std::stop_token& stop) {
  for (int troubled = 0; troubled < kTroubledSurveysPerSession && !stop.stop_requested();) {
    const nvml::Survey survey = session.survey();
    report(survey, session.sample());
    troubled += survey.trouble.empty() ? 0 : 1;

    for (const Instant next = instant_now() + kSurveyPeriod;
         instant_now() < next && !stop.stop_requested();) {
      const Result<std::optional<Xid>> heard = session.next_xid(kXidPatience);
      if (!heard) {
        // The next survey tells which cards are lost. The others need not suffer for it.
        spdlog::debug(heard.error().message);
        ++troubled;
        pause(next - instant_now(), stop);
      } else if (const std::optional<Xid>& xid = *heard) {
        spdlog::debug("XID {} on card {}", xid->number, xid->uuid);
        state_.with([&](State& state) { state.health.raised(*xid, instant_now()); });
        on_change_();
      }
    }
  }
}

void CardMonitor::report(const nvml::Survey& survey, Sample sample) {
  state_.with([&](State& state) {
    // Before old faults are forgotten, since a survey of a dying card can take long.
    sample.faulty = state.health.with_hardware_faults();
    state.last_survey = instant_now();
    state.health.surveyed(survey.gpus, *state.last_survey);
    state.trouble = survey.trouble;
    state.driver_version = survey.driver_version;
    state.sample = std::move(sample);
  });
  on_change_();
}

}  // namespace gpushare::agent

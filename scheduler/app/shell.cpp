#include "scheduler/app/shell.h"

#include <spdlog/spdlog.h>

#include "common/overloaded.h"
#include "common/program/version.h"

namespace gpushare::scheduler {
namespace {

using namespace std::chrono_literals;

// How long deciding may keep the loop from its sockets.
constexpr Duration kDecidingSlice = 2ms;

// Both are within a pod's default grace period of 30 s.
constexpr Duration kLongestWaitForBinds = 20s;
constexpr Duration kLongestWaitForEvents = 2s;

kube::ClientOptions client_options(const Options& options, Metrics& metrics) {
  return {.user_agent = fmt::format("{}/{}", kProgram, version()),
          .request_timeout = options.request_timeout,
          .max_in_flight = static_cast<std::size_t>(options.settings.most_writes_in_flight),
          .rate_limit = options.rate_limit,
          .reconnects_eagerly = true,
          .on_failure = [&metrics](std::string_view verb, int code) { metrics.count_api_error(verb, code); }};
}

}  // namespace

Shell::Shell(kube::EventLoop& loop, kube::ClusterConfig cluster, const Options& options, Metrics& metrics)
    : loop_(loop),
      options_(options),
      metrics_(metrics),
      pulse_(loop, std::bind_front(&Shell::start_over, this)),
      core_(options.settings),
      controllers_(core_, options.controllers),
      client_(loop, std::move(cluster), client_options(options, metrics)),
      writer_(client_, metrics, pulse_, std::bind_front(&Shell::deliver, this)) {
  start_feeds();
  follow(options.controllers.hold_template, &Controllers::set_hold_template);
  follow(options.controllers.stand_in_template, &Controllers::set_stand_in_template);
  publish_readiness();
}

void Shell::shut_down() {
  spdlog::info("stopping, after {} writes in flight", core_.writes_in_flight());
  stopping_ = true;
  publish_readiness();
  stop_when_done(instant_now());
}

void Shell::start_feeds() {
  feeds_.clear();
  for (std::size_t kind = 0; kind < kube::kKindCount; ++kind) {
    feeds_.emplace_back(static_cast<kube::Kind>(kind), client_, options_, metrics_,
                        std::bind_front(&Shell::deliver, this));
  }
}

// Another copy may have run meanwhile, and no watch tells when it has caught up. Only a list does.
void Shell::start_over(Duration gap) {
  spdlog::warn("stood still for {:.0f} s: reading the cluster again",
               std::chrono::duration<double>(gap).count());
  start_feeds();
  for (std::size_t kind = 0; kind < kube::kKindCount; ++kind)
    deliver(FeedChanged{static_cast<kube::Kind>(kind), false});
}

void Shell::follow(const std::optional<TemplateName>& name,
                   void (Controllers::*set)(kube::Ref<PodTemplate>)) {
  if (!name) return;
  template_feeds_.emplace_back(*name, client_, options_.watch_timeout, metrics_,
                               [this, set](kube::Ref<PodTemplate> from) {
                                 (controllers_.*set)(std::move(from));
                                 set_timer();
                               });
}

void Shell::deliver(const Input& input) {
  if (std::holds_alternative<Listed>(input)) {
    pulse_.excuse([&] { step(input); });
  } else {
    step(input);
  }
  if (const auto* feed = std::get_if<FeedChanged>(&input)) {
    if (!feed->current) writer_.withdraw_decisions();
    publish_readiness();
    log_readiness();
  }
  set_timer();
}

void Shell::step(const Input& input) {
  const Instant start = instant_now();
  const Effects effects = core_.step(input, {start, wall_now()});
  const Duration taken = instant_now() - start;
  controllers_.observe(input);
  for (const Effect& effect : effects) {
    std::visit(Overloaded{[&](const Decided& decided) {
                            metrics_.time_decision(taken);
                            if (!decided.fits) metrics_.count_unschedulable();
                          },
                          [&](const auto& write) { writer_.write(write); }},
               effect);
  }
}

void Shell::tick() {
  timer_due_ = kNever;
  if (pulse_.missed()) return;  // start_over() is due in this round.
  const Instant start = instant_now();
  while (core_.next_wakeup() <= instant_now() && instant_now() - start < kDecidingSlice) step(Tick{});
  // After the core, so that a card which passes from one share to the next keeps its hold.
  if (controllers_.next_wakeup() <= instant_now()) tick_controllers();
  set_timer();
}

void Shell::tick_controllers() {
  const auto [chores, events] = controllers_.tick({instant_now(), wall_now()});
  for (const kube::Event& event : events) writer_.write(RecordEvent{event});
  for (const Chore& chore : chores) {
    writer_.write(chore, [this](const ChoreAnswered& answer) {
      if (const auto warning = controllers_.answered(answer, instant_now()))
        writer_.write(RecordEvent{*warning});
      set_timer();
    });
  }
}

void Shell::set_timer() {
  const Instant due = std::min(core_.next_wakeup(), controllers_.next_wakeup());
  if (stopping_ || due >= timer_due_) return;
  timer_due_ = due;
  const Instant now = instant_now();
  timer_ = loop_.after(std::max(due, now) - now, [this] { tick(); });
}

std::string Shell::find_trouble() const {
  if (stopping_) return "stopping";
  for (const Feed& feed : feeds_) {
    if (!feed.trouble().empty()) return feed.trouble();
  }
  return core_.view_is_current() ? "" : "still reading the cluster";
}

void Shell::publish_readiness() { why_not_ready_.set(find_trouble()); }

// Each cause is logged once, however many kinds and retries meet it.
void Shell::log_readiness() {
  for (const Feed& feed : feeds_) {
    if (!feed.trouble().empty() && logged_troubles_.insert(feed.trouble()).second) {
      spdlog::error("not scheduling: {}", feed.trouble());
    }
  }
  if (core_.view_is_current()) {
    logged_troubles_.clear();
    spdlog::info("ready: {} nodes, with {} pods on them", core_.view().nodes().size(),
                 core_.view().pods().size());
  }
}

void Shell::stop_when_done(Instant since) {
  const bool binding = core_.writes_in_flight() > 0;
  const bool writing = client_.in_flight() + client_.waiting(kube::Priority::Background) > 0;
  const Duration waited = instant_now() - since;
  if ((binding && waited < kLongestWaitForBinds) || (writing && waited < kLongestWaitForEvents)) {
    timer_ = loop_.after(20ms, [this, since] { stop_when_done(since); });
  } else {
    loop_.stop();
  }
}

}  // namespace gpushare::scheduler

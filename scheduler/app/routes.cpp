#include "scheduler/app/routes.h"

#include <atomic>
#include <future>
#include <optional>

#include "common/work_clock.h"
#include "scheduler/web/page.h"
#include "scheduler/web/shared_reply.h"

namespace gpushare::scheduler {
namespace {

constexpr std::string_view kLoopIsStuck = "the loop is not running";

// Returns false, and never calls `work`, if the loop does not get round to it. Work that has begun is waited
// for.
bool run_on(kube::EventLoop& loop, const std::function<void()>& work) {
  struct Errand {
    std::atomic_flag claimed;
    std::promise<void> done;
  };
  const auto errand = std::make_shared<Errand>();
  const std::future<void> done = errand->done.get_future();
  loop.post([errand, &work] {
    if (errand->claimed.test_and_set()) return;
    work();
    errand->done.set_value();
  });
  done.wait_for(Pulse::kLongestGap);
  if (!errand->claimed.test_and_set()) return false;
  done.wait();
  return true;
}

// A handler that calls `copy` on the loop's thread, and `reply` with the result on its own.
template <typename Copy, typename Reply>
HttpHandler from_loop(kube::EventLoop& loop, Pulse& pulse, Copy copy, Reply reply) {
  return web::SharedReply([&loop, &pulse, copy, reply]() mutable -> Result<web::SharedReply::Made> {
    std::optional<decltype(copy())> copied;
    Duration copying{};
    const auto take_copy = [&] { copying = pulse.excuse([&] { copied = copy(); }); };
    if (pulse.missed() || !run_on(loop, take_copy)) return fail("{}", kLoopIsStuck);
    const WorkClock replying;
    HttpReply made = reply(std::move(copied).value());
    return web::SharedReply::Made{std::move(made), copying + replying.elapsed()};
  });
}

HttpReply probe_reply(const Pulse& pulse, std::string_view trouble = "") {
  if (pulse.missed()) trouble = kLoopIsStuck;
  return trouble.empty() ? HttpReply{200, "ok\n"} : HttpReply{503, fmt::format("{}\n", trouble)};
}

}  // namespace

HttpServer::Routes make_routes(kube::EventLoop& loop, Shell& shell, const Metrics& metrics,
                               web::Audience audience) {
  Pulse& pulse = shell.pulse();
  const auto gauges = [&shell] {
    return Gauges::of(shell.core(), shell.controllers(), shell.write_window(), wall_now());
  };
  const auto render = [&metrics](const Gauges& copy) {
    return HttpReply{200, metrics.render(copy), std::string(kPrometheusText)};
  };
  const auto snapshot = [&shell] { return web::Snapshot::of(shell.core(), shell.why_not_ready()); };

  HttpServer::Routes routes =
      web::page_routes(audience, from_loop(loop, pulse, snapshot, web::SnapshotWriter()));
  routes.insert({{"/healthz", [&pulse] { return probe_reply(pulse); }},
                 {"/readyz", [&pulse, &shell] { return probe_reply(pulse, shell.why_not_ready()); }},
                 {"/metrics", from_loop(loop, pulse, gauges, render)}});
  return routes;
}

}  // namespace gpushare::scheduler

#include "scheduler/app/routes.h"

#include <future>

#include "scheduler/web/page.h"
#include "scheduler/web/shared_reply.h"

namespace gpushare::scheduler {
namespace {

constexpr std::string_view kLoopIsStuck = "the loop is not running";

// A handler that calls `copy` on the loop's thread, and `reply` with the result on its own.
template <typename Copy, typename Reply>
HttpHandler from_loop(kube::EventLoop& loop, const Pulse& pulse, Copy copy, Reply reply) {
  return web::SharedReply([&loop, &pulse, copy, reply]() mutable -> Result<web::SharedReply::Made> {
    if (pulse.missed()) return fail("{}", kLoopIsStuck);
    const auto timed_copy = [copy, asked = instant_now()] {
      const Duration waited = instant_now() - asked;
      return std::pair{copy(), waited};
    };
    const auto task = std::make_shared<std::packaged_task<decltype(timed_copy())()>>(timed_copy);
    auto result = task->get_future();
    loop.post([task] { (*task)(); });
    if (result.wait_for(Pulse::kLongestGap) != std::future_status::ready) return fail("{}", kLoopIsStuck);
    auto [copied, waited] = result.get();
    return web::SharedReply::Made{reply(std::move(copied)), waited};
  });
}

HttpReply probe_reply(const Pulse& pulse, std::string_view trouble = "") {
  if (pulse.missed()) trouble = kLoopIsStuck;
  return trouble.empty() ? HttpReply{200, "ok\n"} : HttpReply{503, fmt::format("{}\n", trouble)};
}

}  // namespace

HttpServer::Routes make_routes(kube::EventLoop& loop, const Shell& shell, const Metrics& metrics,
                               web::Audience audience) {
  const Pulse& pulse = shell.pulse();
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

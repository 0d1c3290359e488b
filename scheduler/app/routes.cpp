#include "scheduler/app/routes.h"

#include <future>

#include "scheduler/web/page.h"

namespace gpushare::scheduler {
namespace {

// Longer than the loop needs for its largest step, the list of a cluster of Kubernetes' greatest size.
constexpr std::chrono::seconds kLoopIsStuck{5};

// Calls `read` on the loop's thread, and waits for the result.
template <typename Read>
auto ask(kube::EventLoop& loop, Read read) -> Result<decltype(read())> {
  const auto task = std::make_shared<std::packaged_task<decltype(read())()>>(read);
  auto result = task->get_future();
  loop.post([task] { (*task)(); });
  if (result.wait_for(kLoopIsStuck) != std::future_status::ready) return fail("the loop is not running");
  return result.get();
}

// A handler that calls `read` on the loop's thread, and `reply` with the result on its own.
template <typename Read, typename Reply>
HttpHandler from_loop(kube::EventLoop& loop, Read read, Reply reply) {
  return [&loop, read, reply] {
    const auto result = ask(loop, read);
    return result ? reply(*result) : HttpReply{503, result.error().message + "\n"};
  };
}

HttpReply probe_reply(const std::string& trouble) {
  return trouble.empty() ? HttpReply{200, "ok\n"} : HttpReply{503, trouble + "\n"};
}

}  // namespace

HttpServer::Routes make_routes(kube::EventLoop& loop, const Shell& shell, const Metrics& metrics,
                               web::Audience audience) {
  const auto nothing = [] { return std::string(); };
  const auto readiness = [&shell] { return shell.why_not_ready(); };
  const auto gauges = [&shell] { return Gauges::of(shell.core(), shell.controllers(), wall_now()); };
  const auto render = [&metrics](const Gauges& copy) {
    return HttpReply{200, metrics.render(copy), std::string(kPrometheusText)};
  };
  const auto snapshot = [&shell] { return web::Snapshot::of(shell.core(), shell.why_not_ready()); };

  HttpServer::Routes routes = web::page_routes(audience, [&loop, snapshot] { return ask(loop, snapshot); });
  routes.insert({{"/healthz", from_loop(loop, nothing, probe_reply)},
                 {"/readyz", from_loop(loop, readiness, probe_reply)},
                 {"/metrics", from_loop(loop, gauges, render)}});
  return routes;
}

}  // namespace gpushare::scheduler

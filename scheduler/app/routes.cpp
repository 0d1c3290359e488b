#include "scheduler/app/routes.h"

#include <future>

#include "common/program/version.h"

namespace gpushare::scheduler {
namespace {

// Longer than the loop needs for its largest step, the list of a cluster of Kubernetes' greatest size.
constexpr std::chrono::seconds kLoopIsStuck{5};

// A handler that calls `read` on the loop's thread, and `reply` with the result on its own.
template <typename Read, typename Reply>
std::function<HttpReply()> from_loop(kube::EventLoop& loop, Read read, Reply reply) {
  return [&loop, read, reply]() -> HttpReply {
    const auto task = std::make_shared<std::packaged_task<decltype(read())()>>(read);
    auto result = task->get_future();
    loop.post([task] { (*task)(); });
    if (result.wait_for(kLoopIsStuck) != std::future_status::ready) return {503, "the loop is not running\n"};
    return reply(result.get());
  };
}

HttpReply probe_reply(const std::string& trouble) {
  return trouble.empty() ? HttpReply{200, "ok\n"} : HttpReply{503, trouble + "\n"};
}

}  // namespace

HttpServer::Routes make_routes(kube::EventLoop& loop, const Shell& shell, const Metrics& metrics) {
  const auto nothing = [] { return std::string(); };
  const auto readiness = [&shell] { return shell.why_not_ready(); };
  const auto gauges = [&shell] { return Gauges::of(shell.core()); };
  const auto render = [&metrics](const Gauges& copy) {
    return HttpReply{200, metrics.render(copy), std::string(kPrometheusText)};
  };
  const auto index = [] {
    return HttpReply{200, fmt::format("{} {}\n\n/healthz\n/readyz\n/metrics\n", kProgram, version())};
  };
  return {{"/", index},
          {"/healthz", from_loop(loop, nothing, probe_reply)},
          {"/readyz", from_loop(loop, readiness, probe_reply)},
          {"/metrics", from_loop(loop, gauges, render)}};
}

}  // namespace gpushare::scheduler

#include "scheduler/web/page.h"

#include <mutex>

#include "scheduler/web/snapshot_json.h"
#include "scheduler/web/static_files.h"

namespace gpushare::scheduler::web {
namespace {

// Trusted Types make the browser refuse to parse any string as markup, whatever a script may try.
constexpr std::string_view kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

// Writes a snapshot out only if it differs from the last, and sends it only to those who lack it.
class SnapshotCache {
 public:
  HttpReply reply(Snapshot snapshot, std::string_view known_tag) {
    const std::scoped_lock lock(mutex_);
    if (last_ != snapshot) {
      json_ = to_json(snapshot);
      tag_ = fmt::format("\"{:x}\"", std::hash<std::string>{}(json_));
      last_ = std::move(snapshot);
    }
    // A proxy may have made the tag weak, or added others.
    const bool known = known_tag.find(tag_) != std::string_view::npos;
    return {known ? 304 : 200, known ? "" : json_, "application/json", {{"ETag", tag_}}};
  }

 private:
  std::mutex mutex_;
  std::optional<Snapshot> last_;
  std::string json_;
  std::string tag_;
};

HttpHandler only_for(Audience audience, HttpHandler handler) {
  return [audience, handler = std::move(handler)](const HttpRequest& request) {
    if (std::optional<HttpReply> refusal = turn_away(audience, request)) return *std::move(refusal);
    HttpReply reply = handler.answer(request);
    reply.headers.emplace_back("Content-Security-Policy", kContentSecurityPolicy);
    reply.headers.emplace_back("Cross-Origin-Resource-Policy", "same-origin");
    reply.headers.emplace_back("Cache-Control", "no-store");
    return reply;
  };
}

}  // namespace

HttpServer::Routes page_routes(Audience audience, std::function<Result<Snapshot>()> take_snapshot) {
  HttpServer::Routes routes;
  for (const StaticFile& file : static_files()) {
    const auto send = [&file] {
      return HttpReply{200, std::string(file.text), std::string(file.content_type())};
    };
    routes.emplace(fmt::format("/{}", file.name == "index.html" ? "" : file.name), only_for(audience, send));
  }

  const auto send_snapshot = [take = std::move(take_snapshot),
                              cache = std::make_shared<SnapshotCache>()](const HttpRequest& request) {
    Result<Snapshot> snapshot = take();
    if (!snapshot) return HttpReply{503, snapshot.error().message + "\n"};
    return cache->reply(*std::move(snapshot), request.if_none_match);
  };
  routes.emplace("/snapshot.json", only_for(audience, send_snapshot));
  return routes;
}

}  // namespace gpushare::scheduler::web

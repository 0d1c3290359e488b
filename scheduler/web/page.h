#pragma once

#include <functional>

#include "common/program/http_server.h"
#include "common/result.h"
#include "scheduler/web/audience.h"
#include "scheduler/web/snapshot.h"

namespace gpushare::scheduler::web {

// "/", the files that it loads, and /snapshot.json. `take_snapshot` is called on the server's threads.
HttpServer::Routes page_routes(Audience audience, std::function<Result<Snapshot>()> take_snapshot);

}  // namespace gpushare::scheduler::web

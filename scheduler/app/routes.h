#pragma once

#include "common/program/http_server.h"
#include "scheduler/app/shell.h"
#include "scheduler/web/audience.h"

namespace gpushare::scheduler {

// The probes cost the loop nothing. The others ask it for a copy of what they show, and never make it wait.
HttpServer::Routes make_routes(kube::EventLoop& loop, Shell& shell, const Metrics& metrics,
                               web::Audience audience);

}  // namespace gpushare::scheduler

#pragma once

#include <string>

#include "agent/usage/accounts.h"

namespace gpushare::agent {

// In Prometheus' text format. What was not measured has no series, rather than one that reads zero.
std::string render_usage_metrics(const Accounts& accounts);

}  // namespace gpushare::agent

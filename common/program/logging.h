#pragma once

#include <string>

namespace gpushare {

class Flags;

struct LogOptions {
  std::string level = "info";
  std::string format = "text";

  void add_flags(Flags& flags);
};

// Sends spdlog's default logger to standard error. A record is always one line, whatever text is in it.
void start_logging(const LogOptions& options);

}  // namespace gpushare

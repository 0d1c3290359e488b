#include "common/program/logging.h"

#include <spdlog/formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "common/clock.h"
#include "common/json_text.h"
#include "common/program/flags.h"
#include "common/text.h"

namespace gpushare {
namespace {

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(bool as_json) : as_json_(as_json) {}

  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& out) override {
    const std::string time = format_rfc3339_micro(std::chrono::floor<std::chrono::microseconds>(record.time));
    const std::string_view level =
        record.level == spdlog::level::warn ? "warn" : spdlog::level::to_string_view(record.level).data();
    const std::string message = printable({record.payload.data(), record.payload.size()});
    out.append(as_json_ ? json::object({{"time", time}, {"level", level}, {"message", message}}).str()
                        : fmt::format("{} {:5} {}", time, level, message));
    out.push_back('\n');
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<LineFormatter>(as_json_); }

 private:
  bool as_json_;
};

}  // namespace

void LogOptions::add_flags(Flags& flags) {
  flags.choice("log-level", {"debug", "info", "warn", "error"}, level, "the least that is logged");
  flags.choice("log-format", {"text", "json"}, format, "how log lines are written");
}

void start_logging(const LogOptions& options) {
  auto logger = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<LineFormatter>(options.format == "json"));
  logger->set_level(spdlog::level::from_str(options.level));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace gpushare

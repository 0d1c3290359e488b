#include "common/program/logging.h"

#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "common/clock.h"
#include "common/json.h"

namespace gpushare {
namespace {

std::string logged_with(const LogOptions& options) {
  testing::internal::CaptureStderr();
  start_logging(options);
  spdlog::info("quiet");
  spdlog::warn("pod \"a\nb\"");
  return testing::internal::GetCapturedStderr();
}

TEST(Logging, WritesOneLineOfTextForEachRecordAtItsLevel) {
  const std::string line = logged_with({.level = "warn"});
  EXPECT_TRUE(parse_rfc3339(line.substr(0, line.find(' ')))) << line;
  EXPECT_EQ(line.substr(line.find(' ')), " warn  pod \"a\\x0ab\"\n");
}

TEST(Logging, WritesJson) {
  json::Parser parser;
  const json::View record = *parser.parse(logged_with({.level = "warn", .format = "json"}));
  EXPECT_TRUE(parse_rfc3339(record["time"].text()));
  EXPECT_EQ(record["level"].text(), "warn");
  EXPECT_EQ(record["message"].text(), "pod \"a\\x0ab\"");
}

}  // namespace
}  // namespace gpushare

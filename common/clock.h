#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gpushare {

using Duration = std::chrono::nanoseconds;

// For deadlines and delays: it never jumps.
using Instant = std::chrono::steady_clock::time_point;

// For timestamps. Microseconds are the API's finest step, and reach the year 9999.
using WallTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

Instant instant_now();
WallTime wall_now();

std::optional<WallTime> parse_rfc3339(std::string_view text);

// As Go writes a duration, such as 90s, 1h30m or 1.5h. It is not negative, and at most a year.
std::optional<Duration> parse_duration(std::string_view text);

// The API's two forms: 2026-01-02T03:04:05Z and 2026-01-02T03:04:05.000006Z.
std::string format_rfc3339(WallTime time);
std::string format_rfc3339_micro(WallTime time);

}  // namespace gpushare

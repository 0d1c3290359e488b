#include "common/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace gpushare {
namespace {

namespace chrono = std::chrono;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether `text` starts with `shape`, in which 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '0' ? !is_digit(text[i]) : text[i] != shape[i]) return false;
  }
  return true;
}

int digits_at(std::string_view text, std::size_t start, std::size_t length) {
  int value = 0;
  for (const char digit : text.substr(start, length)) value = value * 10 + (digit - '0');
  return value;
}

chrono::microseconds take_fraction(std::string_view& text) {
  if (!has_shape(text, ".0")) return {};
  text.remove_prefix(1);
  chrono::microseconds fraction{0};
  for (int weight = 100'000; has_shape(text, "0"); weight /= 10, text.remove_prefix(1)) {
    fraction += chrono::microseconds(digits_at(text, 0, 1) * weight);
  }
  return fraction;
}

std::optional<chrono::minutes> parse_offset(std::string_view text) {
  if (text == "Z") return chrono::minutes(0);
  if (text.size() != 6 || !(has_shape(text, "+00:00") || has_shape(text, "-00:00"))) return std::nullopt;
  const int hour = digits_at(text, 1, 2);
  const int minute = digits_at(text, 4, 2);
  if (hour > 23 || minute > 59) return std::nullopt;
  const chrono::minutes offset(hour * 60 + minute);
  return text[0] == '-' ? -offset : offset;
}

std::string format_to_seconds(WallTime time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const auto seconds = chrono::floor<chrono::seconds>(time - day).count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), seconds / 3600,
                     seconds / 60 % 60, seconds % 60);
}

}  // namespace

Instant instant_now() { return chrono::steady_clock::now(); }

WallTime wall_now() { return chrono::floor<chrono::microseconds>(chrono::system_clock::now()); }

std::optional<WallTime> parse_rfc3339(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00";
  if (!has_shape(text, kShape)) return std::nullopt;
  const auto date = chrono::year(digits_at(text, 0, 4)) / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  if (!date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;

  text.remove_prefix(kShape.size());
  const auto fraction = take_fraction(text);
  const auto offset = parse_offset(text);
  if (!offset) return std::nullopt;
  return chrono::sys_days(date) + chrono::seconds(hour * 3600 + minute * 60 + second) + fraction - *offset;
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kSecondsIn = {
      {{"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}}};
  constexpr std::string_view kNumeral = "0123456789.";
  if (text == "0") return Duration::zero();
  std::chrono::duration<double> sum{0};
  do {
    const std::string_view number = text.substr(0, text.find_first_not_of(kNumeral));
    text.remove_prefix(number.size());
    const std::string_view unit = text.substr(0, text.find_first_of(kNumeral));
    text.remove_prefix(unit.size());
    double count = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), count);
    const auto* known = std::ranges::find(kSecondsIn, unit, [](const auto& entry) { return entry.first; });
    if (error != std::errc() || end != number.data() + number.size() || known == kSecondsIn.end())
      return std::nullopt;
    sum += std::chrono::duration<double>(count * known->second);
  } while (!text.empty());
  if (sum > std::chrono::years(1)) return std::nullopt;
  return std::chrono::round<Duration>(sum);
}

std::string format_rfc3339(WallTime time) { return format_to_seconds(time) + "Z"; }

std::string format_rfc3339_micro(WallTime time) {
  const auto fraction = time - chrono::floor<chrono::seconds>(time);
  return fmt::format("{}.{:06}Z", format_to_seconds(time), fraction.count());
}

}  // namespace gpushare

// The input is quantities, one a line.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "common/text.h"
#include "common/units.h"
#include "kubeclient/api/quantity.h"
#include "tests/fuzz/targets.h"

namespace gpushare::fuzz {
namespace {

// A second opinion from the C library, in floating point.
long double estimate_quantity(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  const std::string number(text.substr(0, end));
  const std::string_view suffix = text.substr(end);
  if (suffix.ends_with('i')) {
    return std::strtold(number.c_str(), nullptr) *
           std::pow(1024.0L, std::string_view(" KMGTPE").find(suffix[0]));
  }
  int tens = 0;
  if (suffix.size() == 1) tens = 3 * static_cast<int>(std::string_view("num kMGTPE").find(suffix[0])) - 9;
  if (suffix.size() > 1) tens = static_cast<int>(std::stoll(std::string(suffix.substr(1))));
  return std::strtold(fmt::format("{}e{}", number, tens).c_str(), nullptr);
}

// Rounded away from zero, and no further than the largest amount.
bool is_rounding_of(std::int64_t amount, long double estimate) {
  const long double exact = std::min<long double>(std::abs(estimate), kMaxAmount);
  const long double excess = std::abs(amount) - exact;
  const long double noise = exact * 1e-15L;
  return (amount == 0 || (amount < 0) == std::signbit(estimate)) && excess >= -noise && excess <= 1 + noise;
}

void check_quantity(std::string_view text) {
  const Result<std::int64_t> units = kube::parse_quantity(text);
  const Result<std::int64_t> thousandths = kube::parse_milli_quantity(text);
  GPUSHARE_CHECK(static_cast<bool>(units) == static_cast<bool>(thousandths));
  if (!units) {
    GPUSHARE_CHECK(units.error().message.size() < 200);
    return;
  }
  const long double estimate = estimate_quantity(text);
  GPUSHARE_CHECK(is_rounding_of(*units, estimate));
  GPUSHARE_CHECK(is_rounding_of(*thousandths, 1000 * estimate));
  if (std::abs(*thousandths) < kMaxAmount) {
    GPUSHARE_CHECK(std::abs(*units) == divide_rounding_up(std::abs(*thousandths), 1000));
  }
  GPUSHARE_CHECK(*kube::parse_quantity(std::to_string(*units)) == *units);
  GPUSHARE_CHECK(*kube::parse_milli_quantity(fmt::format("{}m", *thousandths)) == *thousandths);
  if (!text.starts_with('+') && !text.starts_with('-')) {
    GPUSHARE_CHECK(*kube::parse_quantity(fmt::format("-000{}", text)) == -*units);
  }
}

}  // namespace

void quantities(std::string_view input) {
  for (const std::string_view line : split(input, "\n")) check_quantity(line);
}

}  // namespace gpushare::fuzz

#include "kubeclient/api/string_map.h"

#include <algorithm>

namespace gpushare::kube {

StringMap::StringMap(std::vector<Entry> entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.first < b.first; };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key))
    std::stable_sort(entries.begin(), entries.end(), by_key);
  const auto same_key = [](const Entry& a, const Entry& b) { return a.first == b.first; };
  entries.erase(entries.begin(), std::unique(entries.rbegin(), entries.rend(), same_key).base());

  std::size_t bytes = 0;
  for (const auto& [key, value] : entries) bytes += sizeof(Sizes) + key.size() + value.size();
  block_.resize(bytes);
  char* at = block_.data();
  for (const auto& [key, value] : entries) {
    const Sizes sizes{static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(value.size())};
    std::memcpy(at, &sizes, sizeof(Sizes));
    at = std::copy(key.begin(), key.end(), at + sizeof(Sizes));
    at = std::copy(value.begin(), value.end(), at);
  }
}

std::optional<std::string_view> StringMap::find(std::string_view key) const {
  for (const auto [known, value] : *this) {
    if (known == key) return value;
  }
  return std::nullopt;
}

void StringMap::set(std::string_view key, std::string_view value) {
  std::vector<Entry> entries(begin(), end());
  entries.emplace_back(key, value);
  *this = StringMap(std::move(entries));
}

}  // namespace gpushare::kube

#include "kubeclient/api/string_map.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace gpushare::kube {
namespace {

using Offset = std::uint32_t;

}  // namespace

StringMap::StringMap(std::vector<Entry> entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.first < b.first; };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key))
    std::stable_sort(entries.begin(), entries.end(), by_key);
  const auto same_key = [](const Entry& a, const Entry& b) { return a.first == b.first; };
  entries.erase(entries.begin(), std::unique(entries.rbegin(), entries.rend(), same_key).base());
  if (entries.empty()) return;

  std::size_t text_at = (2 * entries.size() + 1) * sizeof(Offset);
  std::size_t bytes = text_at;
  for (const auto& [key, value] : entries) bytes += key.size() + value.size();
  block_.resize(bytes);
  char* next_offset = block_.data();
  const auto append = [&](std::string_view text) {
    const auto start = static_cast<Offset>(text_at);
    std::memcpy(std::exchange(next_offset, next_offset + sizeof(Offset)), &start, sizeof(Offset));
    text_at += text.copy(block_.data() + text_at, text.size());
  };
  for (const auto& [key, value] : entries) {
    append(key);
    append(value);
  }
  append("");
}

// A walk compares little but lengths, and so beats halving among a few. A pod can have 40,000 labels, though.
std::optional<std::string_view> StringMap::find(std::string_view key) const {
  constexpr std::size_t kFew = 32;
  std::size_t first = 0;
  std::size_t last = size();
  while (last - first > kFew) {
    const std::size_t middle = first + (last - first) / 2;
    (entry(middle).first <= key ? first : last) = middle;
  }
  for (; first < last; ++first) {
    if (const auto [known, value] = entry(first); known == key) return value;
  }
  return std::nullopt;
}

void StringMap::set(std::string_view key, std::string_view value) {
  std::vector<Entry> entries(begin(), end());
  entries.emplace_back(key, value);
  *this = StringMap(std::move(entries));
}

std::size_t StringMap::size() const { return empty() ? 0 : offset(0) / sizeof(Offset) / 2; }

StringMap::Entry StringMap::entry(std::size_t index) const {
  const std::size_t key = offset(2 * index);
  const std::size_t value = offset(2 * index + 1);
  return {{block_.data() + key, value - key}, {block_.data() + value, offset(2 * index + 2) - value}};
}

std::size_t StringMap::offset(std::size_t index) const {
  Offset found = 0;
  std::memcpy(&found, block_.data() + index * sizeof(Offset), sizeof(Offset));
  return found;
}

}  // namespace gpushare::kube

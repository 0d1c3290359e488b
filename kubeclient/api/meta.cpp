#include "kubeclient/api/meta.h"

#include <algorithm>

namespace gpushare::kube {

StringMap::StringMap(std::initializer_list<Entry> entries) {
  for (const auto& [key, value] : entries) set(key, value);
}

const std::string* StringMap::find(std::string_view key) const {
  for (const Entry& entry : entries_) {
    if (entry.first == key) return &entry.second;
  }
  return nullptr;
}

std::string_view StringMap::get(std::string_view key) const {
  const std::string* value = find(key);
  return value != nullptr ? std::string_view(*value) : std::string_view();
}

void StringMap::set(std::string_view key, std::string_view value) {
  const auto place = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& entry) { return entry.first < key; });
  if (place != entries_.end() && place->first == key) {
    place->second = value;
  } else {
    entries_.emplace(place, key, value);
  }
}

}  // namespace gpushare::kube

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/clock.h"

namespace gpushare::kube {

// Labels or annotations, by key. They are few, so a flat list beats a tree in both space and time.
class StringMap {
 public:
  using Entry = std::pair<std::string, std::string>;

  StringMap() = default;
  StringMap(std::initializer_list<Entry> entries);

  const std::string* find(std::string_view key) const;
  // The value, or "" where there is none.
  std::string_view get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }

  bool operator==(const StringMap&) const = default;

 private:
  std::vector<Entry> entries_;
};

struct ObjectMeta {
  std::string ns;
  std::string name;
  std::string uid;
  std::string resource_version;
  WallTime created;
  bool terminating = false;
  StringMap labels;
  StringMap annotations;

  // "namespace/name", or the name alone of a cluster-wide object.
  std::string full_name() const { return ns.empty() ? name : ns + "/" + name; }
};

}  // namespace gpushare::kube

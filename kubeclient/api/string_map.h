#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace gpushare::kube {

// Labels or annotations, in the order of their keys. They are few and seldom edited, and a large cluster has
// millions, so all of one object's lie end to end in one block. A view of one lasts until the next edit.
class StringMap {
 public:
  using Entry = std::pair<std::string_view, std::string_view>;

  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;
    using reference = Entry;
    using pointer = void;

    Iterator() = default;
    Iterator(const StringMap& map, std::size_t index) : map_(&map), index_(index) {}

    Entry operator*() const { return map_->entry(index_); }
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    Iterator operator++(int) { return {*map_, index_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const StringMap* map_ = nullptr;
    std::size_t index_ = 0;
  };

  StringMap() = default;
  // Of entries with the same key, the last counts.
  explicit StringMap(std::vector<Entry> entries);
  StringMap(std::initializer_list<Entry> entries) : StringMap(std::vector(entries)) {}

  std::optional<std::string_view> find(std::string_view key) const;
  bool contains(std::string_view key) const { return find(key).has_value(); }
  // The value, or "" where there is none.
  std::string_view get(std::string_view key) const { return find(key).value_or(""); }
  // It copies the whole map. To make one of many entries, use the constructor.
  void set(std::string_view key, std::string_view value);

  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, size()}; }
  bool empty() const { return block_.empty(); }

  bool operator==(const StringMap&) const = default;

 private:
  std::size_t size() const;
  Entry entry(std::size_t index) const;
  std::size_t offset(std::size_t index) const;

  // The offsets of each key, each value and the end, and then those keys and values.
  std::vector<char> block_;
};

}  // namespace gpushare::kube

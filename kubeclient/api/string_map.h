#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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
    explicit Iterator(const char* at) : at_(at) {}

    Entry operator*() const {
      Sizes sizes{};
      std::memcpy(&sizes, at_, sizeof(Sizes));
      const char* key = at_ + sizeof(Sizes);
      return {{key, sizes.key}, {key + sizes.key, sizes.value}};
    }
    Iterator& operator++() {
      const std::string_view value = (**this).second;
      at_ = value.data() + value.size();
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator&) const = default;

   private:
    const char* at_ = nullptr;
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

  Iterator begin() const { return Iterator(block_.data()); }
  Iterator end() const { return Iterator(block_.data() + block_.size()); }
  bool empty() const { return block_.empty(); }

  bool operator==(const StringMap&) const = default;

 private:
  // Each entry is this, its key and its value.
  struct Sizes {
    std::uint32_t key;
    std::uint32_t value;
  };

  std::vector<char> block_;
};

}  // namespace gpushare::kube

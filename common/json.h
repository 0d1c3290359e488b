#pragma once

#include <rapidjson/fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/result.h"

namespace gpushare::json {

struct Member;
template <typename Element>
class Range;

// A read-only place in a parsed document. What is missing, null or of another type reads as empty,
// so that a path such as pod["spec"]["nodeName"] needs no checks on the way.
class View {
 public:
  View() = default;
  explicit View(const rapidjson::Value& value);

  explicit operator bool() const { return value_ != nullptr; }
  bool is_object() const;
  bool is_array() const;
  bool is_string() const;

  View operator[](std::string_view key) const;
  Range<View> items() const;
  Range<Member> members() const;

  std::string_view text() const;
  std::string string() const { return std::string(text()); }
  std::optional<std::int64_t> integer() const;
  std::optional<bool> boolean() const;

 private:
  template <typename Element>
  friend class Range;
  void read(std::size_t index, View& item) const;
  void read(std::size_t index, Member& member) const;

  const rapidjson::Value* value_ = nullptr;
};

struct Member {
  std::string_view name;
  View value;
};

// The items of an array or the members of an object.
template <typename Element>
class Range {
 public:
  struct Iterator {
    Element operator*() const {
      Element element;
      parent.read(index, element);
      return element;
    }
    void operator++() { ++index; }
    bool operator==(const Iterator& other) const { return index == other.index; }

    View parent;
    std::size_t index;
  };

  Range(View parent, std::size_t size) : parent_(parent), size_(size) {}

  Iterator begin() const { return {parent_, 0}; }
  Iterator end() const { return {parent_, size_}; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  View parent_;
  std::size_t size_;
};

// Parses one document after another in the same memory. Any depth of nesting is safe.
class Parser {
 public:
  Parser();
  ~Parser();

  // The view lasts until the next call, and no longer than the parser. It does not refer to `text`, which
  // must not be from an earlier view of this parser.
  Result<View> parse(std::string_view text);

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

}  // namespace gpushare::json

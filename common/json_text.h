#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpushare::json {

// A JSON value, already written. Strings are escaped on the way in, so a document can be spelled out
// in its own shape: object({{"kind", "Binding"}, {"target", object({{"name", node}})}}).str().
class Text {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Text(std::string_view string);
  Text(const std::string& string) : Text(std::string_view(string)) {}
  Text(const char* string) : Text(std::string_view(string)) {}
  Text(std::int64_t number) : json_(std::to_string(number)) {}
  Text(int number) : json_(std::to_string(number)) {}
  Text(bool value) : json_(value ? "true" : "false") {}
  Text(std::nullptr_t) : json_("null") {}
  // NOLINTEND(google-explicit-constructor)

  // A finite number, with so many decimals.
  static Text decimal(double number, int decimals);

  const std::string& str() const { return json_; }

 private:
  Text() = default;
  friend Text object(const std::vector<std::pair<std::string_view, Text>>& fields);
  friend Text array(const std::vector<Text>& items);

  std::string json_;
};

using Fields = std::vector<std::pair<std::string_view, Text>>;

Text object(const Fields& fields);
Text array(const std::vector<Text>& items);

}  // namespace gpushare::json

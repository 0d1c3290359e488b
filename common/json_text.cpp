#include "common/json_text.h"

#include <fmt/core.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

namespace gpushare::json {
namespace {

void append_quoted(std::string& json, std::string_view string) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::none_of(string, needs_escape)) {
    json.reserve(json.size() + string.size() + 2);
    json.append(1, '"').append(string).append(1, '"');
    return;
  }
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  writer.String(string.data(), static_cast<rapidjson::SizeType>(string.size()));
  json.append(buffer.GetString(), buffer.GetSize());
}

}  // namespace

Text::Text(std::string_view string) { append_quoted(json_, string); }

Text Text::decimal(double number, int decimals) {
  Text text;
  text.json_ = fmt::format("{:.{}f}", number, decimals);
  return text;
}

Text object(const Fields& fields) {
  Text text;
  text.json_ = "{";
  for (const auto& [name, value] : fields) {
    if (text.json_.size() > 1) text.json_ += ',';
    append_quoted(text.json_, name);
    text.json_.append(1, ':').append(value.json_);
  }
  text.json_ += '}';
  return text;
}

Text array(const std::vector<Text>& items) {
  Text text;
  text.json_ = "[";
  for (const Text& item : items) {
    if (text.json_.size() > 1) text.json_ += ',';
    text.json_ += item.json_;
  }
  text.json_ += ']';
  return text;
}

}  // namespace gpushare::json

#include "common/json_text.h"

#include <fmt/core.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace gpushare::json {

Text::Text(std::string_view string) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  writer.String(string.empty() ? "" : string.data(), static_cast<rapidjson::SizeType>(string.size()));
  json_.assign(buffer.GetString(), buffer.GetSize());
}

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
    text.json_.append(Text(name).json_).append(":").append(value.json_);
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

#include "cli/output/document.h"

#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

namespace gpushare::cli {
namespace {

constexpr int kOutputVersion = 1;

std::string as_json(const rapidjson::Value& value) {
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  writer.SetIndent(' ', 2);
  value.Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

// JSON's scalars are YAML's too, and keep a name such as "no" or "123" a string. All keys are our own words.
std::string as_yaml(const rapidjson::Value& value, const std::string& indent) {
  const auto is_block = [](const rapidjson::Value& child) {
    return (child.IsObject() && !child.ObjectEmpty()) || (child.IsArray() && !child.Empty());
  };
  if (!is_block(value)) return as_json(value);

  const std::string deeper = indent + "  ";
  std::string text;
  const auto add = [&](const std::string& entry) { text += (text.empty() ? "" : "\n" + indent) + entry; };
  if (value.IsArray()) {
    for (const rapidjson::Value& item : value.GetArray()) add("- " + as_yaml(item, deeper));
  } else {
    for (const auto& member : value.GetObject()) {
      add(fmt::format("{}:{}{}", member.name.GetString(), is_block(member.value) ? "\n" + deeper : " ",
                      as_yaml(member.value, deeper)));
    }
  }
  return text;
}

// JSON allows DEL and the C1 controls as they are. A terminal would obey them, and YAML forbids them.
std::string escape_high_controls(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool c1 =
        text[i] == '\xc2' && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    if (c1) ++i;
    escaped += c1 || text[i] == '\x7f' ? fmt::format("\\u{:04x}", static_cast<unsigned char>(text[i]))
                                       : std::string(1, text[i]);
  }
  return escaped;
}

}  // namespace

std::string document(std::string_view kind, json::Fields fields, Format format) {
  fields.insert(fields.begin(), {{"version", kOutputVersion}, {"kind", kind}});
  rapidjson::Document root;
  root.Parse(json::object(fields).str().c_str());
  GPUSHARE_CHECK(!root.HasParseError());
  return escape_high_controls(format == Format::kYaml ? "---\n" + as_yaml(root, "") : as_json(root)) + '\n';
}

}  // namespace gpushare::cli

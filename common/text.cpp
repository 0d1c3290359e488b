#include "common/text.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <charconv>

namespace gpushare {
namespace {

bool is_control(unsigned code_point) {
  return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

template <typename Utf16>
Result<std::string> utf16_to_utf8(std::string_view bytes) {
  if (bytes.size() % 2 != 0) return fail("the UTF-16 text ends in the middle of a character");
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::EncodedInputStream<Utf16, rapidjson::MemoryStream> input(memory);
  rapidjson::StringBuffer output;
  while (input.Peek() != 0) {
    if (!rapidjson::Transcoder<Utf16, rapidjson::UTF8<>>::Transcode(input, output)) {
      return fail("the text is not valid UTF-16");
    }
  }
  // The stream reads one character ahead, so a NUL in the last place looks like the end.
  if (memory.Tell() != bytes.size() || bytes.ends_with(std::string_view("\0\0", 2))) {
    return fail("this is not text: it holds a NUL character");
  }
  return std::string(output.GetString(), output.GetSize());
}

Result<std::string> to_utf8(std::string_view bytes) {
  // Without a BOM, UTF-16 shows by the zero half of its first character, which is ASCII in any config file.
  const bool two_bytes = bytes.size() >= 2;
  if (bytes.starts_with("\xff\xfe") || (two_bytes && bytes[0] != 0 && bytes[1] == 0)) {
    return utf16_to_utf8<rapidjson::UTF16LE<char16_t>>(bytes);
  }
  if (bytes.starts_with("\xfe\xff") || (two_bytes && bytes[0] == 0 && bytes[1] != 0)) {
    return utf16_to_utf8<rapidjson::UTF16BE<char16_t>>(bytes);
  }
  if (bytes.find('\0') != std::string_view::npos) return fail("this is not text: it holds a NUL character");
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return std::string(bytes);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    rapidjson::MemoryStream input(text.data(), text.size());
    unsigned code_point = 0;
    const bool keep = rapidjson::UTF8<>::Decode(input, &code_point) && !is_control(code_point);
    const std::size_t length = keep ? input.Tell() : 1;
    if (keep) {
      result += text.substr(0, length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string abbreviate(std::string_view text, std::size_t max_bytes) {
  constexpr std::string_view kEllipsis = " ...";
  GPUSHARE_CHECK(max_bytes >= kEllipsis.size());
  if (text.size() <= max_bytes) return std::string(text);
  std::size_t end = max_bytes - kEllipsis.size();
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return std::string(text.substr(0, end)).append(kEllipsis);
}

Result<std::string> normalize_text(std::string_view bytes) {
  const Result<std::string> utf8 = to_utf8(bytes);
  if (!utf8) return utf8.error();
  std::string text;
  text.reserve(utf8->size());
  char previous = 0;
  for (const char c : *utf8) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != &parts.front()) text += separator;
    text += part;
  }
  return text;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace gpushare

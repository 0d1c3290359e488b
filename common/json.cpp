#include "common/json.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <array>

#include "common/text.h"

namespace gpushare::json {

// Reads numbers itself, and only whole ones. RapidJSON 1.1's conversion of the others reads out of bounds
// on an exponent such as that of 0.00000000001e-2147483639, which any user can put in an annotation.
struct Tree : rapidjson::Document {
  explicit Tree(rapidjson::MemoryPoolAllocator<>& pool) : rapidjson::Document(&pool) {}

  bool RawNumber(const char* digits, rapidjson::SizeType length, bool /*copy*/) {
    const std::optional<std::int64_t> whole = parse_integer({digits, length});
    return whole ? Int64(*whole) : Double(0);
  }

  rapidjson::ParseResult parse_in_place(std::string& text) {
    constexpr unsigned kFlags =
        rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::InsituStringStream input(text.data());
    rapidjson::ParseResult result;
    const auto read = [&](rapidjson::Document& /*self*/) {
      result = rapidjson::Reader().Parse<kFlags>(input, *this);
      return !result.IsError();
    };
    Populate(read);
    return result;
  }
};

View::View(const rapidjson::Value& value) : value_(value.IsNull() ? nullptr : &value) {}

bool View::is_object() const { return value_ != nullptr && value_->IsObject(); }
bool View::is_array() const { return value_ != nullptr && value_->IsArray(); }
bool View::is_string() const { return value_ != nullptr && value_->IsString(); }

View View::operator[](std::string_view key) const {
  if (!is_object()) return {};
  for (const auto& member : value_->GetObject()) {
    if (std::string_view(member.name.GetString(), member.name.GetStringLength()) == key) {
      return View(member.value);
    }
  }
  return {};
}

Range<View> View::items() const { return {*this, is_array() ? value_->Size() : 0}; }
Range<Member> View::members() const { return {*this, is_object() ? value_->MemberCount() : 0}; }

void View::read(std::size_t index, View& item) const { item = View(value_->Begin()[index]); }

void View::read(std::size_t index, Member& member) const {
  const auto& found = value_->MemberBegin()[static_cast<std::ptrdiff_t>(index)];
  member = {View(found.name).text(), View(found.value)};
}

std::string_view View::text() const {
  return is_string() ? std::string_view(value_->GetString(), value_->GetStringLength()) : std::string_view();
}

std::optional<std::int64_t> View::integer() const {
  if (value_ == nullptr || !value_->IsInt64()) return std::nullopt;
  return value_->GetInt64();
}

std::optional<bool> View::boolean() const {
  if (value_ == nullptr || !value_->IsBool()) return std::nullopt;
  return value_->GetBool();
}

struct Parser::Storage {
  Storage() : pool(first_block.data(), first_block.size()) {}

  // Room for the tree of an ordinary pod or node, so that most parses allocate none.
  alignas(std::max_align_t) std::array<char, 32768> first_block;
  rapidjson::MemoryPoolAllocator<> pool;
  Tree tree{pool};
  std::string text;
};

Parser::Parser() : storage_(std::make_unique<Storage>()) {}
Parser::~Parser() = default;

Result<View> Parser::parse(std::string_view text) {
  // The parser would take a NUL for the end of the text.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    return fail("invalid JSON at byte {}: A NUL character.", at);
  }
  storage_->tree.SetNull();
  storage_->pool.Clear();
  storage_->text = text;
  if (const rapidjson::ParseResult result = storage_->tree.parse_in_place(storage_->text); result.IsError()) {
    return fail("invalid JSON at byte {}: {}", result.Offset(), rapidjson::GetParseError_En(result.Code()));
  }
  return View(storage_->tree);
}

}  // namespace gpushare::json

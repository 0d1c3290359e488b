#include "common/json.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <array>

#include "common/text.h"

namespace gpushare::json {

struct Tree : rapidjson::Document {
  explicit Tree(rapidjson::MemoryPoolAllocator<>& pool) : rapidjson::Document(&pool) {}

  // Reads numbers itself, and only whole ones. RapidJSON 1.1's conversion of the others reads out of bounds
  // on an exponent such as that of 0.00000000001e-2147483639, which any user can put in an annotation.
  bool RawNumber(const char* digits, rapidjson::SizeType length, bool /*copy*/) {
    const std::optional<std::int64_t> whole = parse_integer({digits, length});
    return whole ? Int64(*whole) : Double(0);
  }

  bool StartObject() { return --levels_left >= 0 && rapidjson::Document::StartObject(); }
  bool StartArray() { return --levels_left >= 0 && rapidjson::Document::StartArray(); }

  bool EndObject(rapidjson::SizeType members) {
    ++levels_left;
    return rapidjson::Document::EndObject(members);
  }

  bool EndArray(rapidjson::SizeType items) {
    ++levels_left;
    return rapidjson::Document::EndArray(items);
  }

  template <rapidjson::ParseFlag Method>
  rapidjson::ParseResult parse_in_place(std::string& text, std::size_t deepest) {
    constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag | Method;
    SetNull();
    GetAllocator().Clear();
    levels_left = static_cast<std::ptrdiff_t>(deepest);
    rapidjson::InsituStringStream input(text.data());
    rapidjson::ParseResult result;
    const auto read = [&](rapidjson::Document& /*self*/) {
      result = rapidjson::Reader().Parse<kFlags>(input, *this);
      return !result.IsError();
    };
    Populate(read);
    return result;
  }

  std::ptrdiff_t levels_left = 0;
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
  // Recursion is the quicker way, but only the other is safe at any depth.
  constexpr std::size_t kDeepestRecursion = 64;
  Tree& tree = storage_->tree;
  std::string& copy = storage_->text;
  rapidjson::ParseResult result =
      tree.parse_in_place<rapidjson::kParseNoFlags>(copy = text, kDeepestRecursion);
  if (result.IsError())
    result = tree.parse_in_place<rapidjson::kParseIterativeFlag>(copy = text, text.size());
  if (result.IsError())
    return fail("invalid JSON at byte {}: {}", result.Offset(), rapidjson::GetParseError_En(result.Code()));
  return View(tree);
}

}  // namespace gpushare::json

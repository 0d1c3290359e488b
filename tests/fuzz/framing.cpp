// The input is the body of a watch or of a list. It arrives whole, byte by byte, and in uneven pieces.

#include "kubeclient/transport/framing.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "common/json.h"
#include "common/text.h"
#include "tests/fuzz/targets.h"

namespace gpushare::fuzz {
namespace {

// Low, so that inputs reach it.
constexpr std::size_t kLongestFrame = 200;

// Nothing stands for one that was refused.
using Frames = std::vector<std::optional<std::string>>;

// A piece is as long as its first byte says, and at most `longest`. Each is a copy, so that ASan sees a read
// past its end, or after its time.
template <typename Framer>
Frames frames_of(Framer& framer, std::string_view body, std::size_t longest) {
  Frames frames;
  while (!body.empty()) {
    const std::size_t wanted =
        longest >= body.size() ? longest : 1 + static_cast<unsigned char>(body[0]) % longest;
    const std::vector<char> piece(body.begin(), body.begin() + std::min(wanted, body.size()));
    framer.feed({piece.data(), piece.size()}, [&](const Result<std::string_view>& frame) {
      frames.push_back(frame ? std::optional<std::string>(*frame) : std::nullopt);
    });
    body.remove_prefix(piece.size());
  }
  return frames;
}

void check_watch(std::string_view body, std::size_t longest_piece) {
  Frames lines;
  for (const std::string_view line : split(body, "\n"))
    lines.push_back(line.size() <= kLongestFrame ? std::optional<std::string>(line) : std::nullopt);
  lines.pop_back();
  kube::LineFramer framer(kLongestFrame);
  GPUSHARE_CHECK(frames_of(framer, body, longest_piece) == lines);
}

void check_list(std::string_view body, std::size_t longest_piece) {
  kube::ListFramer whole(kLongestFrame);
  kube::ListFramer pieced(kLongestFrame);
  GPUSHARE_CHECK(frames_of(pieced, body, longest_piece) == frames_of(whole, body, body.size()));
  GPUSHARE_CHECK(pieced.envelope().substr(0, kLongestFrame) == whole.envelope().substr(0, kLongestFrame));
}

// NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it.
bool is_same_json(json::View a, json::View b, int levels = 8) {
  if (levels == 0) return true;
  if (a.text() != b.text() || a.integer() != b.integer() || a.boolean() != b.boolean()) return false;
  if (a.items().size() != b.items().size() || a.members().size() != b.members().size()) return false;
  auto item = b.items().begin();
  for (const json::View own : a.items()) {
    if (!is_same_json(own, *item, levels - 1)) return false;
    ++item;
  }
  auto member = b.members().begin();
  for (const auto [name, own] : a.members()) {
    if (name != (*member).name || !is_same_json(own, (*member).value, levels - 1)) return false;
    ++member;
  }
  return true;
}

// A list that is valid JSON yields the items that the parser finds in it, and keeps its metadata.
void check_list_against_parser(std::string_view body) {
  json::Parser list_parser;
  const Result<json::View> list = list_parser.parse(body);
  if (!list || !list->is_object()) return;
  kube::ListFramer framer;
  const Frames frames = frames_of(framer, body, body.size());

  json::Parser parser;
  std::size_t count = 0;
  for (const json::Member member : list->members()) {
    for (const json::View item : member.value.items()) {
      if (item.is_object() || item.is_array())
        GPUSHARE_CHECK(is_same_json(item, *parser.parse(*frames.at(count++))));
    }
  }
  GPUSHARE_CHECK(count == frames.size());
  const json::View metadata = (*list)["metadata"];
  GPUSHARE_CHECK(metadata.is_array() ||
                 is_same_json(metadata, (*parser.parse(framer.envelope()))["metadata"]));
}

}  // namespace

void framing(std::string_view input) {
  for (const std::size_t longest_piece : {input.size(), std::size_t{1}, std::size_t{7}, std::size_t{97}}) {
    check_watch(input, longest_piece);
    check_list(input, longest_piece);
  }
  check_list_against_parser(input);
}

}  // namespace gpushare::fuzz

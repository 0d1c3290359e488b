#include "kubeclient/transport/framing.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "common/json_text.h"
#include "common/text.h"

namespace gpushare::kube {
namespace {

using testing::ElementsAre;

// The frames of `body`, fed in pieces of the given sizes and then the rest.
template <typename Framer>
std::vector<std::string> frames_of(Framer& framer, std::string_view body,
                                   const std::vector<std::size_t>& sizes = {}) {
  std::vector<std::string> frames;
  const FrameHandler collect = [&](const Result<std::string_view>& frame) {
    frames.emplace_back(frame ? *frame : "too long");
  };
  for (const std::size_t size : sizes) {
    // A copy, so that the sanitizer sees a read past the piece.
    framer.feed(std::string(body.substr(0, size)), collect);
    body.remove_prefix(std::min(size, body.size()));
  }
  framer.feed(body, collect);
  return frames;
}

rc::Gen<std::string> punctuation() {
  return rc::gen::container<std::string>(rc::gen::elementOf(std::string("{}[]\"\\,:\n a")));
}

std::vector<std::size_t> random_piece_sizes() {
  return *rc::gen::container<std::vector<std::size_t>>(200, rc::gen::inRange<std::size_t>(0, 20));
}

std::vector<std::string> random_objects() {
  std::vector<std::string> objects;
  for (const std::string& text :
       *rc::gen::resize(12, rc::gen::container<std::vector<std::string>>(punctuation()))) {
    objects.push_back(
        json::object({{text, json::array({text, json::object({{"items", json::array({})}})})}}).str());
  }
  return objects;
}

RC_GTEST_PROP(ListFramer, FindsTheItemsHoweverTheBodyIsSplit, ()) {
  const std::vector<std::string> items = random_objects();
  const std::string metadata = "\"metadata\":" + json::object({{"continue", *punctuation()}}).str();
  const bool metadata_first = *rc::gen::arbitrary<bool>();
  const auto list = [&](const std::string& inside) {
    return metadata_first ? "{" + metadata + ",\"items\": [" + inside + "]}\n"
                          : "{\"items\":[" + inside + "]," + metadata + "}";
  };
  ListFramer framer;
  RC_ASSERT(frames_of(framer, list(join(items, " ,\n")), random_piece_sizes()) == items);
  RC_ASSERT(framer.envelope() == list(""));
}

RC_GTEST_PROP(ListFramer, ReadsGarbageTheSameHoweverItIsSplit, ()) {
  const std::string body = "{\"items\":[" + *punctuation();
  ListFramer whole;
  ListFramer in_pieces;
  RC_ASSERT(frames_of(whole, body) == frames_of(in_pieces, body, random_piece_sizes()));
  RC_ASSERT(whole.envelope() == in_pieces.envelope());
}

RC_GTEST_PROP(LineFramer, FindsTheLinesHoweverTheBodyIsSplitAndKeepsBackAnUnfinishedOne, ()) {
  const std::vector<std::string> events = random_objects();
  std::string body;
  for (const std::string& event : events) body += event + '\n';
  LineFramer framer;
  RC_ASSERT(frames_of(framer, body + "{\"cut", random_piece_sizes()) == events);
}

TEST(Framing, AnObjectOverTheLimitCostsOnlyItself) {
  const std::string fits = R"({"a":"123456789012"})";
  const std::string over = R"({"a":"1234567890123"})";
  for (std::size_t split = 0; split < 60; ++split) {
    ListFramer items(fits.size());
    EXPECT_THAT(frames_of(items, fmt::format(R"({{"items":[{},{},{{}}]}})", over, fits), {split}),
                ElementsAre("too long", fits, "{}"));
    LineFramer lines(fits.size());
    EXPECT_THAT(frames_of(lines, fmt::format("{}\n{}\n{{}}\n", over, fits), {split}),
                ElementsAre("too long", fits, "{}"));
  }
}

}  // namespace
}  // namespace gpushare::kube

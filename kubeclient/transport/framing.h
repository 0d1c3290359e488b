#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "common/result.h"
#include "kubeclient/transport/input_limits.h"

namespace gpushare::kube {

// Gets the text of one object, valid during the call, or an error in place of one that is too long.
using FrameHandler = std::function<void(const Result<std::string_view>&)>;

// Joins the pieces of a frame. One over the limit is not kept.
class FrameBuffer {
 public:
  explicit FrameBuffer(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void add(std::string_view piece);
  void finish(std::string_view last_piece, const FrameHandler& on_frame);

 private:
  std::size_t max_bytes_;
  std::size_t size_ = 0;
  std::string text_;
};

// Cuts a watch's body, which arrives split anywhere, into its events: one a line.
class LineFramer {
 public:
  explicit LineFramer(std::size_t max_bytes = kMaxObjectBytes) : line_(max_bytes) {}

  void feed(std::string_view bytes, const FrameHandler& on_line);

 private:
  FrameBuffer line_;
};

// Cuts a list's body, which arrives split anywhere, into its items: the objects in the one array at its
// top level. It follows strings and brackets only, and leaves the rest of JSON to the parser.
class ListFramer {
 public:
  explicit ListFramer(std::size_t max_bytes = kMaxObjectBytes) : max_bytes_(max_bytes), item_(max_bytes) {}

  void feed(std::string_view bytes, const FrameHandler& on_item);

  // The body so far, with that array left empty. Cut short at the limit.
  const std::string& envelope() const { return envelope_; }

 private:
  std::size_t read_envelope(std::string_view bytes);
  std::size_t read_between_items(std::string_view bytes);
  std::size_t read_item(std::string_view bytes, const FrameHandler& on_item);
  std::size_t find_bracket(std::string_view bytes);

  std::size_t max_bytes_;
  FrameBuffer item_;
  std::string envelope_;
  std::ptrdiff_t depth_ = 0;
  bool in_array_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace gpushare::kube

#include "kubeclient/transport/framing.h"

#include <algorithm>

namespace gpushare::kube {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::ptrdiff_t kArrayDepth = 2;

std::ptrdiff_t depth_change(char bracket) { return bracket == '{' || bracket == '[' ? 1 : -1; }

}  // namespace

void FrameBuffer::add(std::string_view piece) {
  size_ += piece.size();
  if (size_ <= max_bytes_) text_.append(piece);
}

void FrameBuffer::finish(std::string_view last_piece, const FrameHandler& on_frame) {
  if (size_ + last_piece.size() > max_bytes_) {
    on_frame(fail("it is longer than {} bytes", max_bytes_));
  } else {
    on_frame(size_ == 0 ? last_piece : std::string_view(text_.append(last_piece)));
  }
  size_ = 0;
  text_.clear();
}

void LineFramer::feed(std::string_view bytes, const FrameHandler& on_line) {
  for (std::size_t end = bytes.find('\n'); end != kNotFound; end = bytes.find('\n')) {
    line_.finish(bytes.substr(0, end), on_line);
    bytes.remove_prefix(end + 1);
  }
  line_.add(bytes);
}

// Each read_ function takes what it can from the front of `bytes`, and returns how much that was.
void ListFramer::feed(std::string_view bytes, const FrameHandler& on_item) {
  while (!bytes.empty()) {
    if (!in_array_) {
      bytes.remove_prefix(read_envelope(bytes));
    } else if (depth_ == kArrayDepth) {
      bytes.remove_prefix(read_between_items(bytes));
    } else {
      bytes.remove_prefix(read_item(bytes, on_item));
    }
  }
}

std::size_t ListFramer::read_envelope(std::string_view bytes) {
  const std::size_t at = find_bracket(bytes);
  if (at != kNotFound) {
    depth_ += depth_change(bytes[at]);
    in_array_ = bytes[at] == '[' && depth_ == kArrayDepth;
    bytes = bytes.substr(0, at + 1);
  }
  if (envelope_.size() < max_bytes_) envelope_.append(bytes);
  return bytes.size();
}

std::size_t ListFramer::read_between_items(std::string_view bytes) {
  const std::size_t at = find_bracket(bytes);
  if (at == kNotFound) return bytes.size();
  if (depth_change(bytes[at]) < 0) {
    in_array_ = false;
    return at;
  }
  ++depth_;
  item_.add(bytes.substr(at, 1));
  return at + 1;
}

std::size_t ListFramer::read_item(std::string_view bytes, const FrameHandler& on_item) {
  std::size_t taken = 0;
  while (depth_ > kArrayDepth) {
    const std::size_t at = find_bracket(bytes.substr(taken));
    if (at == kNotFound) {
      item_.add(bytes);
      return bytes.size();
    }
    depth_ += depth_change(bytes[taken + at]);
    taken += at + 1;
  }
  item_.finish(bytes.substr(0, taken), on_item);
  return taken;
}

// The first bracket outside a string. Every byte of a large cluster's lists passes through here.
std::size_t ListFramer::find_bracket(std::string_view bytes) {
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end; ++at) {
    if (escaped_) {
      escaped_ = false;
    } else if (in_string_) {
      at = std::find_if(at, end, [](char c) { return c == '"' || c == '\\'; });
      if (at == end) break;
      escaped_ = in_string_ = *at == '\\';
    } else if (*at == '"') {
      in_string_ = true;
    } else if (*at == '{' || *at == '}' || *at == '[' || *at == ']') {
      return at - bytes.data();
    }
  }
  return kNotFound;
}

}  // namespace gpushare::kube

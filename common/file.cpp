#include "common/file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "common/text.h"

namespace gpushare {

Result<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  const auto cannot_read = [&] {
    return fail("cannot read {}: {}", path, std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return cannot_read();

  std::string bytes;
  std::array<char, 16384> chunk{};
  while (const std::size_t length = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), length);
    if (bytes.size() > max_bytes) return fail("{} is larger than the limit of {} bytes", path, max_bytes);
  }
  if (std::ferror(file.get()) != 0) return cannot_read();
  return bytes;
}

Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes) {
  const Result<std::string> bytes = read_file(path, max_bytes);
  if (!bytes) return bytes.error();
  Result<std::string> text = normalize_text(*bytes);
  if (!text) return text.error().within(path);
  return text;
}

}  // namespace gpushare

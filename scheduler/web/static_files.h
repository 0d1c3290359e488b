#pragma once

#include <span>
#include <string_view>

namespace gpushare::scheduler::web {

struct StaticFile {
  std::string_view name;
  std::string_view text;

  std::string_view content_type() const;
};

// The files of static/, as they were when the program was built.
std::span<const StaticFile> static_files();

}  // namespace gpushare::scheduler::web

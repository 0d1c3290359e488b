#include "scheduler/web/static_files.h"

#include <vector>

namespace gpushare::scheduler::web {

std::string_view StaticFile::content_type() const {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  return "image/svg+xml";
}

std::span<const StaticFile> static_files() {
  static const std::vector<StaticFile> files = {
#include "static_files.inc"
  };
  return files;
}

}  // namespace gpushare::scheduler::web

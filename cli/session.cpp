#include "cli/session.h"

namespace gpushare::cli {

Result<Answer> Session::show(const std::vector<Source>& sources,
                             const std::function<Result<std::string>()>& render) {
  if (!options.watch) {
    if (const Result<> read = reader.read(sources); !read) return read.error();
    const Result<std::string> text = render();
    if (!text) return text.error();
    print(*text);
    return Answer::kYes;
  }

  std::string shown;
  const auto redraw = [&] {
    const Result<std::string> rendered = render();
    const std::string text = rendered ? *rendered : terminal.line(rendered.error().message);
    if (text == shown) return;
    constexpr std::string_view kClearScreen = "\x1b[H\x1b[2J";
    if (!options.for_machines()) print(terminal.interactive ? kClearScreen : shown.empty() ? "" : "\n");
    print(shown = text);
  };
  return reader.follow(sources, redraw).error();
}

std::vector<Source> together(std::initializer_list<std::vector<Source>> lists) {
  std::vector<Source> all;
  for (const std::vector<Source>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace gpushare::cli

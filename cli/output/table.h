#pragma once

#include <string>
#include <vector>

#include "cli/output/terminal.h"

namespace gpushare::cli {

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor)
  Cell(std::string text = "", Tone tone = Tone::kPlain) : text(std::move(text)), tone(tone) {}
  Cell(const char* text) : text(text) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  Tone tone = Tone::kPlain;
};

using Row = std::vector<Cell>;

// Aligns as Go's tabwriter does, and so as kubectl and Aliyun's tool do: a row's last cell is not padded, and
// a column is two wider than its widest cell over each run of rows that have it.
std::string align(const std::vector<Row>& rows, const Terminal& terminal);

// The same under a heading, and with no spaces at the ends of lines.
std::string table(const std::vector<std::string>& heading, std::vector<Row> rows, const Terminal& terminal);

}  // namespace gpushare::cli

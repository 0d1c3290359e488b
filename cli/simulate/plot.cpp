#include "cli/simulate/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpushare::simulate {
namespace {

// In pixels. A cell is a panel with its margins.
constexpr int kPanelWidth = 340;
constexpr int kPanelHeight = 190;
constexpr int kCellWidth = 420;
constexpr int kCellHeight = 270;
constexpr int kLeftMargin = 60;
constexpr int kTopMargin = 70;

// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array kColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"};

struct Panel {
  const char* title;
  double Figures::*figure;
};

constexpr std::array<Panel, 4> kPanels = {{
    {"GPU memory allocated, %", &Figures::allocated},
    {"GPU memory stranded, %", &Figures::stranded},
    {"Pods refused", &Figures::refused},
    {"Nodes in use", &Figures::nodes_in_use},
}};

// From 0, in round steps.
struct Axis {
  explicit Axis(double most) {
    const double rough = std::max(most, 1.0) / 5;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    for (const double multiple : {10, 5, 2, 1}) step = multiple * decade >= rough ? multiple * decade : step;
    steps = std::max(1, static_cast<int>(std::ceil(most / step)));
  }

  double pixel(double value, int length) const { return value / (step * steps) * length; }

  double step = 0;
  int steps = 0;
};

std::string label(double x, double y, std::string_view anchor, std::string_view text,
                  std::string_view colour = "#333") {
  return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y,
                     anchor, colour, text);
}

std::string grid(const Axis& across, const Axis& up) {
  std::string svg;
  for (int i = 0; i <= up.steps; ++i) {
    const double y = kPanelHeight - up.pixel(i * up.step, kPanelHeight);
    svg += fmt::format("<path d=\"M0 {:.0f}h{}\" stroke=\"#ddd\"/>\n", y, kPanelWidth);
    svg += label(-6, y + 4, "end", fmt::format("{:g}", i * up.step));
  }
  for (int i = 0; i <= across.steps; ++i) {
    svg += label(across.pixel(i * across.step, kPanelWidth), kPanelHeight + 16, "middle",
                 fmt::format("{:g}", i * across.step));
  }
  return svg;
}

std::string draw(const Panel& panel, const std::vector<Outcome>& outcomes, std::string_view run) {
  double furthest = 0;
  double highest = 0;
  for (const Outcome& outcome : outcomes) {
    for (const auto& [percent, figures] : outcome.curve) {
      furthest = std::max<double>(furthest, percent);
      highest = std::max(highest, figures.*panel.figure);
    }
  }
  const Axis across(furthest);
  const Axis up(highest);
  std::string svg = label(0, -12, "start", panel.title, "#000") + grid(across, up) +
                    label(kPanelWidth / 2.0, kPanelHeight + 34, "middle", run);
  // The first is drawn last, on top.
  for (std::size_t i = outcomes.size(); i-- > 0;) {
    std::string points;
    for (const auto& [percent, figures] : outcomes[i].curve) {
      points += fmt::format("{:.1f},{:.1f} ", across.pixel(percent, kPanelWidth),
                            kPanelHeight - up.pixel(figures.*panel.figure, kPanelHeight));
    }
    svg += fmt::format("<polyline fill=\"none\" stroke=\"{}\" stroke-width=\"2\" points=\"{}\"/>\n",
                       kColours[i % kColours.size()], points);
  }
  return svg;
}

}  // namespace

std::string plot(const Comparison& comparison, const std::vector<Outcome>& outcomes) {
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-family=\"sans-serif\" "
      "font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
      2 * kCellWidth, 2 * kCellHeight + kTopMargin / 2);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    svg += label(kLeftMargin + 110.0 * static_cast<double>(i), 24, "start", "\u2501 " + outcomes[i].policy,
                 kColours[i % kColours.size()]);
  }
  const char* run = comparison.runs_by_demand() ? "demand arrived, % of GPU memory" : "pods arrived, %";
  for (std::size_t i = 0; i < kPanels.size(); ++i) {
    svg += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", kLeftMargin + i % 2 * kCellWidth,
                       kTopMargin + i / 2 * kCellHeight, draw(kPanels[i], outcomes, run));
  }
  return svg + "</svg>\n";
}

}  // namespace gpushare::simulate

#include "allocator/links.h"

#include <algorithm>
#include <array>

#include "common/text.h"

namespace gpushare {
namespace {

// In the order of PciePath.
constexpr std::array<std::string_view, 7> kPcieWords = {"", "SYS", "NODE", "PHB", "PXB", "PIX", "BRD"};
constexpr std::int64_t kMostNvlinks = 255;

}  // namespace

std::string link_text(const Link& link) {
  const std::string_view pcie = kPcieWords.at(static_cast<std::size_t>(link.pcie));
  if (link.nvlinks == 0) return std::string(pcie);
  return fmt::format("NV{}{}{}{}", link.through_nvswitch ? "S" : "", link.nvlinks, pcie.empty() ? "" : " ",
                     pcie);
}

Link parse_link(int peer, std::string_view text) {
  Link link{.peer = peer};
  for (const std::string_view word : split(text, " ")) {
    if (word.starts_with("NV")) {
      const bool switched = word.starts_with("NVS");
      const std::int64_t count = parse_integer(word.substr(switched ? 3 : 2)).value_or(0);
      link.nvlinks = static_cast<int>(std::clamp<std::int64_t>(count, 0, kMostNvlinks));
      link.through_nvswitch = switched && link.nvlinks > 0;
    } else if (const auto* known = std::ranges::find(kPcieWords, word);
               known != kPcieWords.end() && !word.empty()) {
      link.pcie = static_cast<PciePath>(known - kPcieWords.begin());
    }
  }
  return link;
}

}  // namespace gpushare

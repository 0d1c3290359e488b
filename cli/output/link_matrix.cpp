#include "cli/output/link_matrix.h"

#include <algorithm>

#include "cli/output/table.h"

namespace gpushare::cli {
namespace {

// Either end may tell of it, as for the scheduler.
Cell link_between(const Card& a, const Card& b) {
  if (a.index == b.index) return {"X", Tone::kFaint};
  Link best;
  for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const auto link = std::ranges::find(from->links, to->index, &Link::peer);
    if (link != from->links.end() && link->strength() > best.strength()) best = *link;
  }
  if (best.strength() == 0) return "-";
  return {link_text(best), best.nvlinks > 0 ? Tone::kGood : Tone::kPlain};
}

}  // namespace

std::string link_matrix(const std::vector<Card>& cards, const Terminal& terminal) {
  if (std::ranges::none_of(cards, [](const Card& card) { return card.numa_node || !card.links.empty(); }))
    return "";
  std::vector<std::string> heading = {"CARD", "NUMA"};
  std::vector<Row> rows;
  for (const Card& card : cards) {
    heading.push_back(std::to_string(card.index));
    Row& row = rows.emplace_back(Row{heading.back(), card.numa_node ? std::to_string(*card.numa_node) : "-"});
    for (const Card& peer : cards) row.push_back(link_between(card, peer));
  }
  return table(heading, std::move(rows), terminal);
}

json::Text link_list(const Card& card) {
  std::vector<json::Text> items;
  items.reserve(card.links.size());
  for (const Link& link : card.links) {
    items.push_back(json::object({{"peer", link.peer},
                                  {"nvlinks", link.nvlinks},
                                  {"throughNvswitch", link.through_nvswitch},
                                  {"pcie", link_text({.pcie = link.pcie})}}));
  }
  return json::array(items);
}

}  // namespace gpushare::cli

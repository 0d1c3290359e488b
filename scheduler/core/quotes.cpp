#include "scheduler/core/quotes.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

constexpr std::size_t kMostPages = 128;
// In all pages together: about 9 MiB.
constexpr std::size_t kMostLines = 1 << 17;

}  // namespace

void QuoteBook::follow(const std::shared_ptr<const Policy>& policy) {
  if (std::exchange(policy_, policy) != policy) pages_.clear();
}

QuoteBook::Page& QuoteBook::open(const Demand& demand, const CardWishes* wishes, std::size_t nodes) {
  Heading heading{demand, wishes != nullptr ? *wishes : CardWishes{}};
  const auto found = std::ranges::find(pages_, heading, &std::pair<Heading, Page>::first);
  if (found != pages_.end()) {
    pages_.splice(pages_.begin(), pages_, found);
  } else {
    while (!pages_.empty() && (pages_.size() >= kMostPages || pages_.size() * nodes >= kMostLines))
      pages_.pop_back();
    pages_.emplace_front(std::move(heading), Page());
  }
  Page& page = pages_.front().second;
  // Which cards such a pod may have depends on whose replica it is.
  if (wishes != nullptr && wishes->separate_cards) page.clear();
  page.resize(nodes);
  return page;
}

}  // namespace gpushare::scheduler

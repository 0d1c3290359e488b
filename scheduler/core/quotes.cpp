#include "scheduler/core/quotes.h"

#include <algorithm>

namespace gpushare::scheduler {
namespace {

constexpr std::size_t kMostPages = 128;
// In all pages together: about 14 MiB.
constexpr std::size_t kMostLines = 1 << 18;

}  // namespace

QuoteBook::Page& QuoteBook::open(const std::shared_ptr<const Policy>& policy, const Demand& demand,
                                 const CardWishes* wishes, std::size_t nodes) {
  if (policy != policy_) {
    policy_ = policy;
    pages_.clear();
  }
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

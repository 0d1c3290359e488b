#include "allocator/policies/priced.h"

#include "allocator/policies/market.h"

namespace gpushare {

std::unique_ptr<const Policy> Priced::informed_by(const Survey& survey) const {
  constexpr std::size_t kEnoughToLearnFrom = 50;
  if (survey.requests.size() < kEnoughToLearnFrom) return nullptr;
  return std::make_unique<const Market>(survey);
}

}  // namespace gpushare

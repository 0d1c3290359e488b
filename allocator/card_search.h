#pragma once

#include <string>
#include <utility>
#include <vector>

#include "allocator/card_wishes.h"
#include "allocator/ledger.h"

namespace gpushare {

// Finds the cards of a node that one pod may have. It lasts as long as the request and the wishes.
class CardSearch {
 public:
  // The first demand that too few cards meet, in the order in which they are made.
  enum class Lack { kNothing, kModel, kRoom, kNotBarred, kNvlink };

  struct Found {
    CardSet cards;  // Those that met every demand before the one that failed.
    Lack lack = Lack::kNothing;
  };

  CardSearch(const GpuRequest& request, const CardWishes& wishes) : request_(request), wishes_(wishes) {}

  Found on(const Ledger& ledger, const CardSet& barred = {}) const;
  bool accepts(std::string_view model) const;

 private:
  CardSet of_accepted_models(const Ledger& ledger) const;

  const GpuRequest& request_;
  const CardWishes& wishes_;
  // A cluster has thousands of cards, and a handful of models.
  mutable std::vector<std::pair<std::string, bool>> judged_models_;
};

}  // namespace gpushare

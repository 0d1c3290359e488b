#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "allocator/card_wishes.h"
#include "allocator/policies/policy.h"
#include "scheduler/core/node_state.h"

namespace gpushare::scheduler {

// What a place on one node would cost a pod, at the least.
struct Quote {
  Connectivity lack_of_links;
  CostFloor floor;
  MiB room;  // On the cards that the pod may have; on all, if it wants none.
};

// Remembers each node's quote to the recent kinds of pod, since between two decisions few nodes change.
class QuoteBook {
 public:
  struct Line {
    std::uint64_t revision = 0;  // Of the node. The line is void at any other.
    std::optional<Quote> quote;  // None where the pod surely has no room.
  };
  // In the order of the view's nodes.
  using Page = std::vector<Line>;

  // Forgets what another policy has quoted.
  void follow(const std::shared_ptr<const Policy>& policy);
  // The page for pods like this one. `wishes` is null for a pod that wants no GPU.
  Page& open(const Demand& demand, const CardWishes* wishes, std::size_t nodes);

 private:
  struct Heading {
    Demand demand;
    CardWishes wishes;

    bool operator==(const Heading&) const = default;
  };

  std::shared_ptr<const Policy> policy_;
  std::list<std::pair<Heading, Page>> pages_;  // The one last opened is first.
};

}  // namespace gpushare::scheduler

#pragma once

#include "allocator/card_search.h"
#include "scheduler/core/node_state.h"

namespace gpushare::scheduler {

// The cards that a GPU pod may have on a node, given the pods that are there. It lasts as long as the pod.
class CardFinder {
 public:
  explicit CardFinder(const PodInfo& pod);
  CardFinder(const CardFinder&) = delete;
  CardFinder& operator=(const CardFinder&) = delete;

  // False for whole cards on a node where another plugin picks them.
  bool picks_on(const NodeState& node) const {
    return !request_.exclusive || node.cards().inventory().whole_cards;
  }

  CardSearch::Found find(const NodeState& node) const;

  // The two kinds of card that are barred although they have room.
  CardSet taken_by_replicas(const NodeState& node) const;
  CardSet lacking_a_pod_slot_for_holds(const NodeState& node) const;

  const GpuRequest& request() const { return request_; }
  const CardWishes& wishes() const { return wishes_; }
  bool accepts(std::string_view model) const { return search_.accepts(model); }

 private:
  const PodInfo& pod_;
  const GpuRequest& request_;
  CardWishes wishes_;
  CardSearch search_;
};

}  // namespace gpushare::scheduler

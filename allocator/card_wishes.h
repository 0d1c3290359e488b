#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "allocator/policies/policy.h"
#include "common/result.h"
#include "kubeclient/api/pod.h"

namespace gpushare {

// What a pod's annotations ask of its cards, beside room.
struct CardWishes {
  std::vector<std::string> models;  // Any one of them will do. Empty: any model.
  std::vector<std::string> avoided_models;
  const Policy* policy = nullptr;  // In place of the cluster's.
  bool separate_cards = false;     // From the other replicas of its workload.
  bool nvlink = false;             // Between each two of its cards.

  bool names_models() const { return !models.empty() || !avoided_models.empty(); }
  // By whole words in any case, so "a10" is an "NVIDIA A10" and not an "NVIDIA A100-SXM4-80GB". A pod that
  // names models accepts no card whose model is unknown.
  bool accepts(std::string_view model) const;

  bool operator==(const CardWishes&) const = default;
};

// Fails, with what its owner should change, on a value that means nothing.
Result<CardWishes> read_card_wishes(const kube::Pod& pod);

// Whether `pod` asks for separate cards, and `other` is a replica of its workload.
bool keep_apart(const kube::Pod& pod, const kube::Pod& other);

// The policy by which a pod or a node may be told to place. Null for any other name.
const Policy* placement_named(std::string_view name);

}  // namespace gpushare

#include "allocator/holds.h"

#include "allocator/names.h"

namespace gpushare {

std::string_view held_card(const kube::Pod& pod) {
  // A pod that was given cards stays in the ledger, whatever it is labelled later.
  if (pod.meta.labels.get(names::kRole) != kHoldRole || !pod.meta.annotations.get(names::kAllocation).empty())
    return "";
  return pod.meta.annotations.get(names::kHeldCard);
}

bool is_stand_in(const kube::Pod& pod) {
  return !pod.bound() && pod.meta.labels.get(names::kRole) == kStandInRole;
}

}  // namespace gpushare

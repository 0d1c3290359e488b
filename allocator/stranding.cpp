#include "allocator/stranding.h"

#include <map>

#include "allocator/names.h"

namespace gpushare {

Stranding::Stranding(const std::vector<const Demand*>& requests) : enough_((requests.size() + 19) / 20) {
  std::map<Kind, std::size_t> counts;
  for (const Demand* request : requests) {
    const kube::Resources& host = request->resources;
    ++counts[{request->gpu->exclusive, request->gpu->per_card, host.cpu(), host.memory()}];
  }
  counts_.assign(counts.begin(), counts.end());
}

MiB Stranding::on(const NodeRoom& node) const {
  MiB stranded;
  for (std::size_t slot = 0; slot < node.cards.cards().size(); ++slot) {
    if (node.cards.room(slot) > MiB(0) && !is_of_use(node, slot)) stranded += node.cards.room(slot);
  }
  return stranded;
}

bool Stranding::is_of_use(const NodeRoom& node, std::size_t slot) const {
  const bool free = node.cards.is_free(slot);
  const bool can_go_whole = free && node.allocatable.get(names::kWholeGpu) > 0;
  std::size_t fitting = 0;
  for (const auto& [kind, count] : counts_) {
    const bool has_room = kind.whole ? can_go_whole : kind.share <= node.cards.room(slot);
    if (fitting >= enough_ || (!has_room && !free)) break;
    if (has_room && node.has_host_room(kind.cpu, kind.memory)) fitting += count;
  }
  return fitting >= enough_;
}

}  // namespace gpushare

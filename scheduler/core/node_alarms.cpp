#include "scheduler/core/node_alarms.h"

#include "allocator/names.h"

namespace gpushare::scheduler {
namespace {

struct Fault {
  std::string reason;
  std::string note;
};

std::optional<Fault> find_fault(const NodeState& node) {
  if (!node.inventory_error().empty()) {
    return Fault{"UnreadableGPUInventory",
                 fmt::format("Node {} gets no shares: {}", node.name(), node.inventory_error())};
  }
  const Ledger& ledger = node.cards();
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
    if (!ledger.is_overfilled(slot)) continue;
    return Fault{"GPUOverfilled",
                 fmt::format("Card {} of node {} has {}. Is another scheduler placing shares?",
                             ledger.cards()[slot].index, node.name(), describe_booking(ledger, slot))};
  }
  return std::nullopt;
}

}  // namespace

std::string describe_booking(const Ledger& ledger, std::size_t slot) {
  const MiB booked = ledger.booked(slot);
  const std::string_view resource =
      booked == from_units(to_whole_units(booked)) ? names::kGpuMemory : names::kFineMemory;
  return fmt::format("{} booked of its {}", amount_text(booked, resource),
                     amount_text(ledger.cards()[slot].memory, resource));
}

RecordEvent node_warning(const NodeState& node, std::string reason, std::string note,
                         std::string controller) {
  return {{.regarding = {.kind = "Node", .name = node.name(), .uid = node.object().meta.uid},
           .type = kube::Event::Type::kWarning,
           .reason = std::move(reason),
           .action = "Scheduling",
           .note = std::move(note),
           .controller = std::move(controller)}};
}

void NodeAlarms::inspect(const ClusterView& view, const std::string& node, Effects& effects) {
  const NodeState* state = view.find_node(node);
  const std::optional<Fault> fault = state != nullptr ? find_fault(*state) : std::nullopt;
  if (!fault) {
    raised_.erase(node);
  } else if (std::exchange(raised_[node], fault->note) != fault->note) {
    effects.emplace_back(node_warning(*state, fault->reason, fault->note, controller_));
  }
}

}  // namespace gpushare::scheduler

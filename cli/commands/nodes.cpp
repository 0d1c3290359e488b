#include "cli/commands/nodes.h"

#include <algorithm>
#include <cmath>

#include "cli/cluster/snapshot.h"
#include "cli/commands/commands.h"
#include "cli/output/document.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "common/text.h"

namespace gpushare::cli {
namespace {

struct Totals {
  explicit Totals(const std::vector<Occupancy>& nodes) {
    for (const Occupancy& occupancy : nodes) {
      const Ledger& ledger = occupancy.node->cards();
      booked += ledger.total_shared();
      available += occupancy.total_available();
      for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
        capacity += from_units(to_whole_units(ledger.cards()[slot].memory));
        // Only an inventory says what the unit is.
        if (ledger.cards()[slot].uuid.empty()) unit = "units";
        if (to_whole_units(occupancy.available(slot)) <= largest_share) continue;
        largest_share = to_whole_units(occupancy.available(slot));
        largest_at = fmt::format("card {} of {}", ledger.cards()[slot].index, occupancy.node->name());
      }
    }
  }

  std::string_view unit = "GiB";
  MiB capacity;
  MiB booked;
  MiB available;
  std::int64_t largest_share = 0;
  std::string largest_at;
};

std::int64_t units_on_card(const scheduler::PodInfo& pod) {
  return to_whole_units(pod.demand.gpu->on_each_of(pod.cards.size()));
}

Cell bar(double filled, Tone tone) {
  constexpr int kWidth = 20;
  int blocks = static_cast<int>(std::lround(std::clamp(filled, 0.0, 1.0) * kWidth));
  // A card that is neither empty nor full must look like neither.
  if (filled > 0 && filled < 1) blocks = std::clamp(blocks, 1, kWidth - 1);
  std::string text;
  for (int i = 0; i < kWidth; ++i) text += i < blocks ? "█" : "░";
  return {text, tone};
}

Cell card_state(const Occupancy& occupancy, std::size_t slot) {
  const Ledger& ledger = occupancy.node->cards();
  const Card& card = ledger.cards()[slot];
  std::vector<std::string> marks;
  if (ledger.booked(slot) > card.memory) marks.emplace_back("OVERFILLED");
  if (!card.healthy) marks.emplace_back("unhealthy");
  const Tone tone = marks.empty() ? Tone::kCaution : Tone::kBad;
  if (card.cordoned) marks.emplace_back("card cordoned");
  if (occupancy.node->object().unschedulable) marks.emplace_back("node cordoned");
  if (ledger.inventory().total_limit == MiB(0)) marks.emplace_back("no device plugin");
  if (!occupancy.without_card.empty()) marks.emplace_back("may hold pods with no card");
  return {join(marks, ", "), tone};
}

void add_card_rows(const Occupancy& occupancy, std::size_t slot, const Session& session,
                   std::vector<Row>& rows) {
  const Ledger& ledger = occupancy.node->cards();
  const Card& card = ledger.cards()[slot];
  const Cell state = card_state(occupancy, slot);
  const std::int64_t free = to_whole_units(occupancy.available(slot));
  // A line in a pipe must stand alone, for grep.
  Row row = {slot == 0 || !session.terminal.interactive ? occupancy.node->name() : "",
             std::to_string(card.index), card.model.empty() ? "-" : abbreviate(card.model, 32)};
  if (session.options.format == Format::kWide) row.emplace_back(card.uuid.empty() ? "-" : card.uuid);
  if (session.terminal.interactive) {
    row.push_back(
        bar(fraction(ledger.booked(slot), card.memory), state.text.empty() ? Tone::kGood : state.tone));
  }
  const std::size_t booked_column = row.size();
  row.insert(row.end(),
             {fmt::format("{}/{}", to_whole_units(ledger.booked(slot)), to_whole_units(card.memory)),
              {std::to_string(free), free > 0 ? Tone::kPlain : Tone::kFaint},
              std::to_string(occupancy.by_slot[slot].size()),
              state});
  rows.push_back(std::move(row));
  if (!session.options.details) return;

  for (const scheduler::PodInfo* pod : occupancy.by_slot[slot]) {
    Row& detail = rows.emplace_back(booked_column);
    detail.insert(detail.end(), {{std::to_string(units_on_card(*pod)), Tone::kFaint},
                                 "",
                                 pod->meta().full_name(),
                                 {pod->meta().terminating ? "terminating" : "", Tone::kFaint}});
  }
}

std::string node_troubles(const Occupancy& occupancy, const Terminal& terminal) {
  const scheduler::NodeState& node = *occupancy.node;
  if (!node.inventory_error().empty()) {
    return terminal.line(fmt::format("{}: its cards cannot be read: {}", node.name(), node.inventory_error()),
                         Tone::kBad);
  }
  if (occupancy.without_card.empty()) return "";
  std::string text =
      terminal.line(fmt::format("{}: {} with no card, counted against every card there:", node.name(),
                                counted(std::ssize(occupancy.without_card), "pod")),
                    Tone::kCaution);
  for (const scheduler::PodInfo* pod : occupancy.without_card) {
    const std::string holds =
        pod->share() != nullptr ? fmt::format(" ({})", to_whole_units(pod->shared_memory())) : "";
    text += terminal.line(fmt::format("  {}{}: {}", pod->meta().full_name(), holds, why_no_card(*pod)));
  }
  return text;
}

std::string totals_as_text(const Totals& totals) {
  const std::int64_t booked = to_whole_units(totals.booked);
  const std::int64_t capacity = to_whole_units(totals.capacity);
  const std::string largest =
      totals.largest_share == 0
          ? "No card has room."
          : fmt::format("The largest free share is {}, on {}.", totals.largest_share, totals.largest_at);
  return fmt::format("{} of {} {} booked ({}%), {} available. {}", booked, capacity, totals.unit,
                     percent(booked, capacity), to_whole_units(totals.available), largest);
}

std::string nodes_as_text(const std::vector<Occupancy>& nodes, const Session& session) {
  const Terminal& terminal = session.terminal;
  if (nodes.empty() && !session.options.selector.empty()) return "No node with these labels shares a GPU.\n";
  if (nodes.empty()) return "No node shares a GPU. `kubectl gpushare doctor` may tell why.\n";

  std::vector<std::string> heading = {"NODE", "CARD", "MODEL"};
  if (session.options.format == Format::kWide) heading.emplace_back("UUID");
  if (terminal.interactive) heading.emplace_back("");
  heading.insert(heading.end(), {"BOOKED", "FREE", "PODS", ""});
  std::vector<Row> rows;
  std::string troubles;
  for (const Occupancy& occupancy : nodes) {
    for (std::size_t slot = 0; slot < occupancy.by_slot.size(); ++slot)
      add_card_rows(occupancy, slot, session, rows);
    troubles += node_troubles(occupancy, terminal);
  }

  if (!troubles.empty()) troubles += "\n";
  return table(heading, std::move(rows), terminal) + "\n" + troubles +
         terminal.line(totals_as_text(Totals(nodes)));
}

json::Text holders(const Pods& pods) {
  std::vector<json::Text> items;
  for (const scheduler::PodInfo* pod : pods) {
    items.push_back(json::object(
        {{"namespace", pod->meta().ns}, {"name", pod->meta().name}, {"units", units_on_card(*pod)}}));
  }
  return json::array(items);
}

json::Text node_as_json(const Occupancy& occupancy) {
  const Ledger& ledger = occupancy.node->cards();
  std::vector<json::Text> cards;
  for (std::size_t slot = 0; slot < ledger.cards().size(); ++slot) {
    const Card& card = ledger.cards()[slot];
    cards.push_back(json::object({{"index", card.index},
                                  {"uuid", card.uuid},
                                  {"model", card.model},
                                  {"healthy", card.healthy},
                                  {"cordoned", card.cordoned},
                                  {"capacityUnits", to_whole_units(card.memory)},
                                  {"bookedUnits", to_whole_units(ledger.booked(slot))},
                                  {"availableUnits", to_whole_units(occupancy.available(slot))},
                                  {"pods", holders(occupancy.by_slot[slot])}}));
  }
  return json::object({{"name", occupancy.node->name()},
                       {"cordoned", occupancy.node->object().unschedulable},
                       {"inventoryError", occupancy.node->inventory_error()},
                       {"cards", json::array(cards)},
                       {"podsWithoutCard", holders(occupancy.without_card)}});
}

std::string nodes_as_document(const std::vector<Occupancy>& nodes, Format format) {
  std::vector<json::Text> items;
  items.reserve(nodes.size());
  for (const Occupancy& occupancy : nodes) items.push_back(node_as_json(occupancy));
  const Totals totals(nodes);
  return document("Nodes",
                  {{"capacityUnits", to_whole_units(totals.capacity)},
                   {"bookedUnits", to_whole_units(totals.booked)},
                   {"availableUnits", to_whole_units(totals.available)},
                   {"largestFreeShareUnits", totals.largest_share},
                   {"nodes", json::array(items)}},
                  format);
}

}  // namespace

Result<Answer> show_nodes(Session& session,
                          const std::function<std::string(std::vector<Occupancy>)>& as_text) {
  Snapshot snapshot;
  const std::vector<Source> sources = {
      snapshot.all_pods(), snapshot.source(kube::Kind::kNode, {.labels = session.options.selector})};
  return session.show(sources, [&]() -> Result<std::string> {
    scheduler::ClusterView view;
    snapshot.fill(view);
    Result<std::vector<Occupancy>> nodes = sharing_nodes(view, session.argument());
    if (!nodes) return nodes.error();
    return session.options.for_machines() ? nodes_as_document(*nodes, session.options.format)
                                          : as_text(*std::move(nodes));
  });
}

Result<Answer> nodes_command(Session& session) {
  return show_nodes(session,
                    [&](const std::vector<Occupancy>& nodes) { return nodes_as_text(nodes, session); });
}

}  // namespace gpushare::cli

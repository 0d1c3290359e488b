#include "allocator/inventory.h"

#include <algorithm>
#include <deque>

#include "allocator/format_version.h"
#include "allocator/gpu_request.h"
#include "allocator/names.h"
#include "common/json_text.h"
#include "common/text.h"

namespace gpushare {
namespace {

std::optional<int> small_number(std::optional<std::int64_t> number) {
  if (!number || *number < 0 || *number >= kMostCards) return std::nullopt;
  return static_cast<int>(*number);
}

// Links only rank, so what cannot be read of them is left out.
std::vector<Link> read_links(json::View links) {
  std::vector<Link> read;
  if (links.members().size() > kMostCards) return read;
  read.reserve(links.members().size());
  for (const auto [peer, text] : links.members()) {
    if (const std::optional<int> index = small_number(parse_integer(peer)))
      read.push_back(parse_link(*index, text.text()));
  }
  return read;
}

json::Text card_text(const Card& card) {
  json::Fields fields = {{"index", card.index},
                         {"uuid", card.uuid},
                         {"model", card.model},
                         {"memoryMiB", card.memory.count()},
                         {"healthy", card.healthy}};
  if (card.numa_node) fields.emplace_back("numa", *card.numa_node);
  std::deque<std::string> peers;
  json::Fields links;
  for (const Link& link : card.links)
    links.emplace_back(peers.emplace_back(std::to_string(link.peer)), link_text(link));
  if (!links.empty()) fields.emplace_back("links", json::object(links));
  return json::object(fields);
}

Result<Card> read_card(json::View gpu) {
  const std::int64_t index = gpu["index"].integer().value_or(-1);
  const std::int64_t memory = gpu["memoryMiB"].integer().value_or(-1);
  const std::optional<bool> healthy = gpu["healthy"] ? gpu["healthy"].boolean() : true;
  if (index < 0 || index >= kMostCards)
    return fail("a card's \"index\" must be from 0 to {}", kMostCards - 1);
  if (gpu["uuid"].text().empty()) return fail("card {} has no \"uuid\"", index);
  if (memory < 0) return fail("card {} needs a whole number for \"memoryMiB\"", index);
  if (!healthy) return fail("card {} needs true or false for \"healthy\"", index);
  return Card{.index = static_cast<int>(index),
              .uuid = gpu["uuid"].string(),
              .model = gpu["model"].string(),
              .memory = MiB(memory),
              .healthy = *healthy,
              .numa_node = small_number(gpu["numa"].integer()),
              .links = read_links(gpu["links"])};
}

// Allocatable falls when devices fail, so it is capacity that tells how large the cards are.
std::int64_t installed(const kube::Node& node, std::string_view resource) {
  const std::int64_t capacity = node.capacity.get(resource);
  return capacity > 0 ? capacity : node.allocatable.get(resource);
}

Result<Inventory> read_published(std::string_view annotation, const kube::Node& node) {
  json::Parser parser;
  const Result<json::View> root = parse_versioned(parser, annotation);
  if (!root) return root.error();
  if (!(*root)["gpus"].is_array()) return fail("\"gpus\" must be a list");

  Inventory inventory{.whole_cards =
                          (*root)["wholeCards"].boolean().value_or(installed(node, names::kWholeGpu) > 0)};
  for (const json::View gpu : (*root)["gpus"].items()) {
    Result<Card> card = read_card(gpu);
    if (!card) return card.error();
    const auto same = [&](const Card& other) {
      return other.index == card->index || other.uuid == card->uuid;
    };
    if (std::ranges::any_of(inventory.cards, same)) return fail("card {} is listed twice", card->index);
    inventory.cards.push_back(*std::move(card));
  }
  std::ranges::sort(inventory.cards, {}, &Card::index);
  return inventory;
}

Result<Inventory> infer_equal_cards(const kube::Node& node) {
  const std::int64_t units = installed(node, names::kGpuMemory);
  const std::int64_t count = installed(node, names::kGpuCount);
  if (units == 0) return Inventory{};
  if (count < 1 || count > kMostCards) {
    return fail("the node offers {}, so its {} must be from 1 to {}, not {}", names::kGpuMemory,
                names::kGpuCount, kMostCards, count);
  }
  Inventory inventory{.total_limit = from_units(node.allocatable.get(names::kGpuMemory)), .share_slots = 0};
  for (int index = 0; index < count; ++index) {
    inventory.cards.push_back(
        {.index = index, .model = std::string(labelled_model(node)), .memory = from_units(units / count)});
  }
  return inventory;
}

int offered_share_slots(const kube::Node& node, std::int64_t cards) {
  if (cards == 0 || node.allocatable.get(names::kFineShares) == 0) return 0;
  return static_cast<int>(
      std::min<std::int64_t>(installed(node, names::kFineShares) / cards, kShareSlotsPerCard));
}

Result<Inventory> read_offered(const kube::Node& node) {
  const std::string_view annotation = node.meta.annotations.get(names::kInventory);
  if (annotation.empty()) return infer_equal_cards(node);

  Result<Inventory> inventory = read_published(annotation, node);
  if (!inventory) return inventory.error().within(names::kInventory);
  // A lowered total only reflects unhealthy cards. None at all means that no device plugin is serving.
  if (node.allocatable.get(names::kGpuMemory) == 0) inventory->total_limit = MiB(0);
  inventory->share_slots = offered_share_slots(node, std::ssize(inventory->cards));
  return inventory;
}

}  // namespace

Result<Inventory> read_inventory(const kube::Node& node) {
  Result<Inventory> inventory = read_offered(node);
  if (inventory) apply_cordons(node, inventory->cards);
  return inventory;
}

std::string inventory_annotation(const std::vector<Card>& cards, bool whole_cards) {
  std::vector<json::Text> gpus;
  gpus.reserve(cards.size());
  for (const Card& card : cards) gpus.push_back(card_text(card));
  return json::object({{"version", kFormatVersion}, {"gpus", json::array(gpus)}, {"wholeCards", whole_cards}})
      .str();
}

std::string_view labelled_model(const kube::Node& node) {
  const std::string_view model = node.meta.labels.get(names::kNvidiaModel);
  return model.empty() ? node.meta.labels.get(names::kAckModel) : model;
}

std::vector<std::string> apply_cordons(const kube::Node& node, std::vector<Card>& cards) {
  std::vector<std::string> unknown;
  for (const std::string_view part : split(node.meta.annotations.get(names::kCordonedCards), ",")) {
    const std::string_view entry = trim(part);
    if (entry.empty()) continue;
    // Without an inventory a card has only its index.
    const auto named = std::ranges::find_if(
        cards, [&](const Card& card) { return card.uuid == entry || parse_integer(entry) == card.index; });
    if (named == cards.end()) {
      unknown.emplace_back(entry);
    } else {
      named->cordoned = true;
    }
  }
  return unknown;
}

}  // namespace gpushare

#include "scheduler/web/snapshot_json.h"

#include <algorithm>
#include <tuple>

#include "allocator/over_share.h"
#include "allocator/usage_report.h"
#include "common/json_text.h"
#include "common/text.h"

namespace gpushare::scheduler::web {
namespace {

constexpr int kSnapshotVersion = 1;

template <typename Item, typename Key>
std::vector<const Item*> sorted_by(const std::vector<Item>& items, const Key& key) {
  std::vector<const Item*> sorted;
  sorted.reserve(items.size());
  for (const Item& item : items) sorted.push_back(&item);
  std::ranges::sort(sorted, {}, [&](const Item* item) { return key(*item->pod); });
  return sorted;
}

auto by_name(const kube::Pod& pod) { return std::tie(pod.meta.ns, pod.meta.name, pod.meta.uid); }

auto by_turn(const kube::Pod& pod) {
  return std::tuple(-std::int64_t{pod.spec->priority}, pod.meta.created, by_name(pod));
}

json::Text share_json(const Snapshot::Holder& holder, MiB memory, std::optional<PodUse> use) {
  const kube::Pod& pod = *holder.pod;
  json::Fields fields{{"namespace", pod.meta.ns}, {"name", pod.meta.name}, {"memoryMiB", memory.count()}};
  if (use) fields.insert(fields.end(), {{"usedMiB", use->used.count()}, {"peakMiB", use->peak.count()}});
  if (holder.request.exclusive) {
    fields.emplace_back("whole", true);
  } else if (use && is_over_share(use->used, memory)) {
    fields.emplace_back("over", true);
  }
  if (!pod.bound()) fields.emplace_back("state", "reserved");
  if (pod.meta.terminating) fields.emplace_back("state", "terminating");
  return json::object(fields);
}

struct Shares {
  std::vector<std::vector<json::Text>> by_slot;
  std::vector<json::Text> unplaced;
};

// Each pod is booked alone in a ledger, so its parts are exactly those that the scheduler counts.
Shares shares_on(const Snapshot::Node& node, const UsageReport& usage) {
  Ledger alone = node.ledger;
  Shares shares;
  shares.by_slot.resize(alone.cards().size());
  for (const Snapshot::Holder* holder : sorted_by(node.holders, by_name)) {
    alone.clear();
    alone.book(holder->request, holder->cards);
    bool placed = false;
    for (std::size_t slot = 0; slot < shares.by_slot.size(); ++slot) {
      if (alone.booked(slot) == MiB(0)) continue;
      const std::optional<PodUse> use = usage.find(alone.cards()[slot].uuid, holder->pod->meta.uid);
      shares.by_slot[slot].push_back(share_json(*holder, alone.booked(slot), use));
      placed = true;
    }
    if (!placed) shares.unplaced.push_back(share_json(*holder, alone.unattributed(), std::nullopt));
  }
  return shares;
}

json::Text card_json(const Snapshot::Node& node, std::size_t slot, const std::vector<json::Text>& shares,
                     const UsageReport& usage) {
  const Card& card = node.ledger.cards()[slot];
  json::Fields fields{{"index", card.index},
                      {"model", printable(card.model)},
                      {"memoryMiB", card.memory.count()},
                      {"bookedMiB", node.ledger.booked(slot).count()},
                      {"freeMiB", node.closed.empty() ? node.ledger.room(slot).count() : 0},
                      {"pods", json::array(shares)}};
  if (const CardUse* use = usage.find(card.uuid)) {
    fields.insert(fields.end(), {{"usedMiB", use->used().count()}, {"strayMiB", use->stray.count()}});
  }
  if (!card.healthy || card.cordoned) fields.emplace_back("closed", card.healthy ? "cordoned" : "unhealthy");
  return json::object(fields);
}

json::Text node_json(const Snapshot::Node& node, WallTime now) {
  UsageReport usage = parse_usage_report(node.usage).value_or(UsageReport{});
  const bool stale = !usage.cards.empty() && usage.stale(now);
  if (stale) usage.cards.clear();
  const Shares shares = shares_on(node, usage);
  std::vector<json::Text> cards;
  cards.reserve(shares.by_slot.size());
  for (const auto& on_card : shares.by_slot) cards.push_back(card_json(node, cards.size(), on_card, usage));

  json::Fields fields{{"name", node.name},
                      {"cards", json::array(cards)},
                      {"unplaced", json::array(shares.unplaced)},
                      {"strandedMiB", node.stranded.count()}};
  if (stale) fields.emplace_back("silentSince", format_rfc3339(usage.time));
  if (!node.closed.empty()) fields.emplace_back("closed", node.closed);
  if (!node.inventory_error.empty()) fields.emplace_back("error", printable(node.inventory_error));
  return json::object(fields);
}

json::Text waiter_json(const Snapshot::Waiter& waiter) {
  const kube::Pod& pod = *waiter.pod;
  const kube::NotScheduled why = pod.status->not_scheduled.value_or(kube::NotScheduled{});
  const GpuRequest request = waiter.request.value_or(GpuRequest{.cards = 0});
  return json::object({{"namespace", pod.meta.ns},
                       {"name", pod.meta.name},
                       {"created", format_rfc3339(pod.meta.created)},
                       {"cards", request.cards},
                       {"memoryMiB", request.per_card.count()},
                       {"whole", request.exclusive},
                       {"reason", printable(why.reason)},
                       {"message", printable(why.message)}});
}

}  // namespace

std::string to_json(const Snapshot& snapshot) {
  std::vector<json::Text> nodes;
  std::ranges::transform(snapshot.nodes, std::back_inserter(nodes),
                         [&](const Snapshot::Node& node) { return node_json(node, snapshot.minute); });
  std::vector<json::Text> waiting;
  std::ranges::transform(sorted_by(snapshot.waiting, by_turn), std::back_inserter(waiting),
                         [](const Snapshot::Waiter* waiter) { return waiter_json(*waiter); });
  return json::object({{"version", kSnapshotVersion},
                       {"trouble", printable(snapshot.trouble)},
                       {"nodes", json::array(nodes)},
                       {"waiting", json::array(waiting)}})
      .str();
}

}  // namespace gpushare::scheduler::web

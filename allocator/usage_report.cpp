#include "allocator/usage_report.h"

#include <algorithm>

#include "allocator/format_version.h"
#include "allocator/gpu_request.h"
#include "allocator/names.h"
#include "common/json_text.h"

namespace gpushare {
namespace {

std::optional<MiB> read_mib(json::View number) {
  const std::int64_t count = number.integer().value_or(-1);
  return count >= 0 ? std::optional(MiB(count)) : std::nullopt;
}

std::optional<CardUse> read_card_use(json::View gpu) {
  const std::int64_t index = gpu["index"].integer().value_or(-1);
  const std::optional<MiB> stray = read_mib(gpu["strayMiB"]);
  if (index < 0 || index >= kMostCards || gpu["uuid"].text().empty() || !stray) return std::nullopt;

  CardUse use{.card = {static_cast<int>(index), gpu["uuid"].string()}, .stray = *stray};
  for (const auto [uid, pod] : gpu["pods"].members()) {
    const std::optional<MiB> used = read_mib(pod["usedMiB"]);
    const std::optional<MiB> peak = read_mib(pod["peakMiB"]);
    if (!used || !peak) return std::nullopt;
    use.pods.emplace(uid, PodUse{*used, *peak});
  }
  return use;
}

json::Text card_use_text(const CardUse& use) {
  json::Fields pods;
  for (const auto& [uid, pod] : use.pods) {
    pods.emplace_back(uid, json::object({{"usedMiB", pod.used.count()}, {"peakMiB", pod.peak.count()}}));
  }
  return json::object({{"index", use.card.index},
                       {"uuid", use.card.uuid},
                       {"strayMiB", use.stray.count()},
                       {"pods", json::object(pods)}});
}

}  // namespace

MiB CardUse::used() const {
  MiB sum = stray;
  for (const auto& [uid, pod] : pods) sum += pod.used;
  return sum;
}

const CardUse* UsageReport::find(const std::string& uuid) const {
  const auto found = std::ranges::find_if(cards, [&](const CardUse& use) { return use.card.uuid == uuid; });
  return found == cards.end() ? nullptr : &*found;
}

std::optional<PodUse> UsageReport::find(const std::string& uuid, const std::string& pod_uid) const {
  const CardUse* card = find(uuid);
  if (card == nullptr || !card->pods.contains(pod_uid)) return std::nullopt;
  return card->pods.at(pod_uid);
}

std::optional<UsageReport> read_usage_report(const kube::Node& node) {
  return parse_usage_report(node.meta.annotations.get(names::kUsage));
}

std::optional<UsageReport> parse_usage_report(std::string_view annotation) {
  if (annotation.empty()) return std::nullopt;
  json::Parser parser;
  const Result<json::View> root = parse_versioned(parser, annotation);
  if (!root || (*root)["gpus"].items().size() > kMostCards) return std::nullopt;
  const std::optional<WallTime> time = parse_rfc3339((*root)["time"].text());
  if (!time) return std::nullopt;

  UsageReport report{.time = *time};
  for (const json::View gpu : (*root)["gpus"].items()) {
    std::optional<CardUse> use = read_card_use(gpu);
    if (!use) return std::nullopt;
    report.cards.push_back(*std::move(use));
  }
  return report;
}

std::string usage_report_annotation(const UsageReport& report) {
  std::vector<json::Text> gpus;
  gpus.reserve(report.cards.size());
  for (const CardUse& use : report.cards) gpus.push_back(card_use_text(use));
  return json::object({{"version", kFormatVersion},
                       {"time", format_rfc3339(report.time)},
                       {"gpus", json::array(gpus)}})
      .str();
}

}  // namespace gpushare

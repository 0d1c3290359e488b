#include "allocator/eviction_mark.h"

#include "allocator/format_version.h"
#include "allocator/names.h"
#include "common/json_text.h"

namespace gpushare {

std::string_view name_of(EvictionMark::Reason reason) {
  return reason == EvictionMark::Reason::kOverShare ? "OverShare" : "CardLost";
}

std::optional<EvictionMark> read_eviction_mark(const kube::Pod& pod) {
  const std::string_view annotation = pod.meta.annotations.get(names::kEvict);
  if (annotation.empty()) return std::nullopt;
  json::Parser parser;
  const Result<json::View> root = parse_versioned(parser, annotation);
  if (!root || (*root)["podUID"].text() != pod.meta.uid) return std::nullopt;
  const std::optional<WallTime> time = parse_rfc3339((*root)["time"].text());
  if (!time) return std::nullopt;

  for (const auto reason : {EvictionMark::Reason::kOverShare, EvictionMark::Reason::kCardLost}) {
    if ((*root)["reason"].text() == name_of(reason)) {
      return EvictionMark{reason, (*root)["message"].string(), *time};
    }
  }
  return std::nullopt;
}

std::string eviction_mark_annotation(const kube::Pod& pod, const EvictionMark& mark) {
  return json::object({{"version", kFormatVersion},
                       {"podUID", pod.meta.uid},
                       {"reason", name_of(mark.reason)},
                       {"message", mark.message},
                       {"time", format_rfc3339(mark.time)}})
      .str();
}

}  // namespace gpushare

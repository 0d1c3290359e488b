#include "cli/fit/pod_schema.h"

#include <algorithm>
#include <array>
#include <set>

#include "common/text.h"
#include "common/units.h"
#include "kubeclient/api/quantity.h"

namespace gpushare::cli {
namespace {

using kube::YamlField;

enum class Shape { kAny, kText, kInteger, kFlag, kObject, kObjects, kTexts, kTextMap, kAmounts };

// Field names mean the same wherever they stand in a pod, so no paths are needed.
constexpr std::array<std::pair<Shape, std::string_view>, 8> kFieldsByShape = {{
    {Shape::kText,
     "name namespace key value operator effect schedulerName priorityClassName runtimeClassName nodeName "
     "topologyKey claimName storageClassName volumeName"},
    {Shape::kInteger, "priority hostPort containerPort weight maxSkew minDomains"},
    {Shape::kFlag, "hostNetwork"},
    {Shape::kObject,
     "metadata spec resources affinity nodeAffinity podAffinity podAntiAffinity labelSelector "
     "namespaceSelector podAffinityTerm preference selector persistentVolumeClaim ephemeral "
     "volumeClaimTemplate"},
    {Shape::kObjects,
     "containers initContainers tolerations volumes ports env nodeSelectorTerms matchExpressions matchFields "
     "topologySpreadConstraints schedulingGates resourceClaims "
     "preferredDuringSchedulingIgnoredDuringExecution"},
    {Shape::kTexts, "values namespaces matchLabelKeys mismatchLabelKeys accessModes"},
    {Shape::kTextMap, "labels annotations nodeSelector matchLabels"},
    {Shape::kAmounts, "limits requests overhead"},
}};

Shape shape_of(std::string_view field, std::string_view parent) {
  if (field == "requiredDuringSchedulingIgnoredDuringExecution")
    return parent == "nodeAffinity" ? Shape::kObject : Shape::kObjects;
  for (const auto& [shape, names] : kFieldsByShape) {
    const std::vector<std::string_view> fields = split(names, " ");
    if (std::ranges::find(fields, field) != fields.end()) return shape;
  }
  return Shape::kAny;
}

// A key that is merged in with "<<" yields to one that is written.
template <typename Convert>
json::Text map_members(const YamlField& map, const Convert& convert) {
  const auto members = map.members();
  std::set<std::string_view> seen;
  json::Fields fields;
  for (const auto& [name, value] : members) {
    if (seen.insert(name).second) fields.emplace_back(name, convert(name, value));
  }
  return json::object(fields);
}

json::Text checked_amount(const std::string& resource, const YamlField& amount) {
  const std::string text(trim(amount.text()));
  const std::int64_t thousandths = amount.accept(kube::parse_milli_quantity(text));
  const bool counted_whole = resource.find('/') != std::string::npos;
  if (thousandths < 0) amount.reject("must not be negative");
  if (counted_whole && thousandths % 1000 != 0 && thousandths != kMaxAmount)
    amount.reject("must be a whole number");
  return text;
}

// The API server lets no extended resource be overcommitted.
void check_requests_have_limits(const YamlField& resources) {
  for (const auto& [resource, request] : resources["requests"].members()) {
    if (resource.find('/') == std::string::npos) continue;
    const Result<std::int64_t> limit = kube::parse_milli_quantity(trim(resources["limits"][resource].text()));
    const std::int64_t wanted = request.accept(kube::parse_milli_quantity(trim(request.text())));
    if (!limit || *limit != wanted) request.reject("needs the same amount under limits");
  }
}

json::Text typed(const YamlField& value, Shape shape, std::string_view name);

json::Text typed_members(const YamlField& object, std::string_view name) {
  if (name == "resources") check_requests_have_limits(object);
  return map_members(object, [&](const std::string& field, const YamlField& value) {
    // A slip here would make a pod that asks for nothing, and fits anywhere.
    if (name == "resources" && field != "limits" && field != "requests" && field != "claims") {
      value.reject("expected limits or requests under resources");
    }
    if (name != "resources" && (field == "limits" || field == "requests"))
      value.reject("belongs under resources");
    if (field == "resource") value.reject("write resources");
    return typed(value, shape_of(field, name), field);
  });
}

json::Text typed(const YamlField& value, Shape shape, std::string_view name) {
  if (!value) return nullptr;
  std::vector<json::Text> items;
  switch (shape) {
    case Shape::kText:
      return value.text();
    case Shape::kInteger:
      return value.integer().value_or(0);
    case Shape::kFlag:
      return value.flag();
    case Shape::kObject:
      return typed_members(value, name);
    case Shape::kTextMap:
      return map_members(value,
                         [](const std::string&, const YamlField& text) { return json::Text(text.text()); });
    case Shape::kAmounts:
      return map_members(value, checked_amount);
    case Shape::kObjects:
    case Shape::kTexts:
      for (const YamlField& item : value.items())
        items.push_back(typed(item, shape == Shape::kTexts ? Shape::kText : Shape::kObject, name));
      return json::array(items);
    case Shape::kAny:
      break;
  }
  return value.json();
}

}  // namespace

json::Text typed_object(const YamlField& object) { return typed_members(object, ""); }

}  // namespace gpushare::cli

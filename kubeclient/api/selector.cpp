#include "kubeclient/api/selector.h"

#include <algorithm>

#include "common/text.h"

namespace gpushare::kube {

bool Requirement::admits(std::optional<std::string_view> value) const {
  const auto listed = [&] { return value && std::ranges::find(values, *value) != values.end(); };
  switch (op) {
    case Operator::kIn:
      return listed();
    case Operator::kNotIn:
      return !values.empty() && !listed();
    case Operator::kExists:
      return values.empty() && value;
    case Operator::kDoesNotExist:
      return values.empty() && !value;
    case Operator::kGt:
    case Operator::kLt: {
      // The bound must be a valid label value too, so it has no sign.
      if (!value || values.size() != 1 || values.front().find_first_of("+-") == 0) return false;
      const auto number = parse_integer(*value);
      const auto bound = parse_integer(values.front());
      return number && bound && (op == Operator::kGt ? *number > *bound : *number < *bound);
    }
    case Operator::kUnknown:
      break;
  }
  return false;
}

bool LabelSelector::matches(const StringMap& labels) const {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& r) { return r.admits(labels.find(r.key)); });
}

bool NodeSelectorTerm::matches(const ObjectMeta& node) const {
  if (labels.requirements.empty() && fields.empty()) return false;
  return labels.matches(node.labels) && std::ranges::all_of(fields, [&](const Requirement& field) {
           return field.key == "metadata.name" && field.admits(node.name);
         });
}

bool NodeSelector::matches(const ObjectMeta& node) const {
  return std::ranges::any_of(terms, [&](const NodeSelectorTerm& term) { return term.matches(node); });
}

}  // namespace gpushare::kube

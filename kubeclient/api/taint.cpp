#include "kubeclient/api/taint.h"

#include <algorithm>

namespace gpushare::kube {

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    if (toleration.effect != TaintEffect::kAny && toleration.effect != taint.effect) return false;
    if (!toleration.key.empty() && toleration.key != taint.key) return false;
    return toleration.op == Toleration::Operator::kExists ||
           (toleration.op == Toleration::Operator::kEqual && toleration.value == taint.value);
  });
}

}  // namespace gpushare::kube

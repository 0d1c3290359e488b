#include "kubeclient/api/pod.h"

namespace gpushare::kube {

bool PodSpec::selects(const Node& node) const {
  return node_selector.matches(node.meta.labels) &&
         (!node_affinity.required || node_affinity.required->matches(node.meta));
}

const Taint* PodSpec::repelled_by(const Node& node) const {
  for (const Taint& taint : node.taints) {
    if (taint.repels() && !tolerates(tolerations, taint)) return &taint;
  }
  return nullptr;
}

}  // namespace gpushare::kube

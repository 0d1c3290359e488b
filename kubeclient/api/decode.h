#pragma once

#include <string_view>
#include <vector>

#include "common/json.h"
#include "kubeclient/api/node.h"
#include "kubeclient/api/pod.h"

namespace gpushare::kube {

// Annotations and environments can be large and can hold secrets, so the caller names those it needs.
struct Interest {
  std::vector<std::string_view> annotation_prefixes;
  std::vector<std::string_view> variables;
  bool running_containers = false;
};

// Decoding never fails, as a pod that was dropped would hold its room uncounted. An amount that
// cannot be read errs towards full: it is endless in a request and nothing in an offer.
Pod decode_pod(json::View pod, const Interest& interest);
Node decode_node(json::View node, const Interest& interest);

}  // namespace gpushare::kube

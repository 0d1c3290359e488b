#pragma once

#include <string_view>
#include <vector>

#include "common/json.h"
#include "kubeclient/api/disruption_budget.h"
#include "kubeclient/api/namespace.h"
#include "kubeclient/api/node.h"
#include "kubeclient/api/pod.h"
#include "kubeclient/api/resource_policy.h"
#include "kubeclient/api/storage.h"

namespace gpushare::kube {

// Annotations and environments can be large and can hold secrets, so the caller names those it needs.
struct Interest {
  std::vector<std::string_view> annotation_prefixes;
  std::vector<std::string_view> variables;
  bool running_containers = false;
  bool container_ids = false;
  bool workloads = false;
  // For a template or a manifest: do what the API server does to a new pod, as far as the pod alone tells.
  bool defaults = false;
  // Annotations that the prefixes cover, but that are of no use on a pod with a node.
  std::vector<std::string_view> dropped_once_bound;
};

// Decoding never fails, as a pod that was dropped would hold its room uncounted. An amount that
// cannot be read errs towards full: it is endless in a request and nothing in an offer.
Pod decode_pod(json::View pod, const Interest& interest);
Node decode_node(json::View node, const Interest& interest);
Namespace decode_namespace(json::View ns, const Interest& interest);
DisruptionBudget decode_disruption_budget(json::View budget, const Interest& interest);
Claim decode_claim(json::View claim, const Interest& interest);
Volume decode_volume(json::View volume, const Interest& interest);
StorageClass decode_storage_class(json::View storage_class, const Interest& interest);
CsiNode decode_csi_node(json::View node, const Interest& interest);
CsiDriver decode_csi_driver(json::View driver, const Interest& interest);
StorageCapacity decode_storage_capacity(json::View capacity, const Interest& interest);
VolumeAttachment decode_volume_attachment(json::View attachment, const Interest& interest);
ResourcePolicy decode_resource_policy(json::View policy, const Interest& interest);

}  // namespace gpushare::kube

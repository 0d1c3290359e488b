#include "kubeclient/api/kinds.h"

#include <array>

namespace gpushare::kube {
namespace {

template <auto Decode>
Object decode_shared(json::View object, const Interest& interest) {
  return std::make_shared<const decltype(Decode(object, interest))>(Decode(object, interest));
}

constexpr std::array<KindInfo, kKindCount> kKinds = {{
    {"/api/v1", "pods", decode_shared<decode_pod>},
    {"/api/v1", "nodes", decode_shared<decode_node>},
    {"/api/v1", "namespaces", decode_shared<decode_namespace>},
    {"/apis/policy/v1", "poddisruptionbudgets", decode_shared<decode_disruption_budget>},
    {"/api/v1", "persistentvolumeclaims", decode_shared<decode_claim>},
    {"/api/v1", "persistentvolumes", decode_shared<decode_volume>},
    {"/apis/storage.k8s.io/v1", "storageclasses", decode_shared<decode_storage_class>},
    {"/apis/storage.k8s.io/v1", "csinodes", decode_shared<decode_csi_node>},
    {"/apis/storage.k8s.io/v1", "csidrivers", decode_shared<decode_csi_driver>},
    {"/apis/storage.k8s.io/v1", "csistoragecapacities", decode_shared<decode_storage_capacity>},
    {"/apis/storage.k8s.io/v1", "volumeattachments", decode_shared<decode_volume_attachment>},
    {"/apis/scheduling.alibabacloud.com/v1alpha1", "resourcepolicies", decode_shared<decode_resource_policy>,
     true},
}};

}  // namespace

const KindInfo& kind_info(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)); }

const ObjectMeta& meta_of(const Object& object) {
  return std::visit([](const auto& ref) -> const ObjectMeta& { return ref->meta; }, object);
}

}  // namespace gpushare::kube

#pragma once

#include <memory>
#include <string_view>
#include <variant>

#include "common/json.h"
#include "kubeclient/api/decode.h"

namespace gpushare::kube {

// Objects never change once decoded, so all who need one share it.
template <typename T>
using Ref = std::shared_ptr<const T>;

using Object = std::variant<Ref<Pod>, Ref<Node>, Ref<Namespace>, Ref<DisruptionBudget>, Ref<Claim>,
                            Ref<Volume>, Ref<StorageClass>, Ref<CsiNode>, Ref<CsiDriver>,
                            Ref<StorageCapacity>, Ref<VolumeAttachment>, Ref<ResourcePolicy>>;

// In the order of Object's alternatives.
enum class Kind {
  kPod,
  kNode,
  kNamespace,
  kDisruptionBudget,
  kClaim,
  kVolume,
  kStorageClass,
  kCsiNode,
  kCsiDriver,
  kStorageCapacity,
  kVolumeAttachment,
  kResourcePolicy
};
inline constexpr std::size_t kKindCount = std::variant_size_v<Object>;

struct KindInfo {
  std::string_view group_path;
  std::string_view plural;
  Object (*decode)(json::View object, const Interest& interest);
  // A cluster may lack it, or we the right to read it. Either counts as having none.
  bool optional = false;
};

const KindInfo& kind_info(Kind kind);

inline Kind kind_of(const Object& object) { return static_cast<Kind>(object.index()); }
const ObjectMeta& meta_of(const Object& object);

}  // namespace gpushare::kube

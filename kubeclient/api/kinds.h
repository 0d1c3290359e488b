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

using Object = std::variant<Ref<Pod>, Ref<Node>>;

// In the order of Object's alternatives.
enum class Kind { kPod, kNode };
inline constexpr std::size_t kKindCount = std::variant_size_v<Object>;

struct KindInfo {
  std::string_view group_path;
  std::string_view plural;
  Object (*decode)(json::View object, const Interest& interest);
};

const KindInfo& kind_info(Kind kind);

inline const ObjectMeta& meta_of(const Object& object) {
  return std::visit([](const auto& ref) -> const ObjectMeta& { return ref->meta; }, object);
}

}  // namespace gpushare::kube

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
}};

}  // namespace

const KindInfo& kind_info(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)); }

}  // namespace gpushare::kube

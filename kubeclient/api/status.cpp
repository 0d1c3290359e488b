#include "kubeclient/api/status.h"

namespace gpushare::kube {

Status decode_status(json::View status) {
  return {.code = static_cast<int>(status["code"].integer().value_or(0)),
          .reason = status["reason"].string(),
          .message = status["message"].string()};
}

}  // namespace gpushare::kube

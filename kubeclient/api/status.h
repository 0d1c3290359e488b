#pragma once

#include <string>

#include "common/json.h"

namespace gpushare::kube {

// How the API server describes a failure, in the body of a reply or in a watch's ERROR event.
struct Status {
  int code = 0;
  std::string reason;
  std::string message;
};

Status decode_status(json::View status);

}  // namespace gpushare::kube

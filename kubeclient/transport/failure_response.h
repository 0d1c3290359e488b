#pragma once

#include <string_view>

#include "kubeclient/api/status.h"
#include "kubeclient/transport/request.h"

namespace gpushare::kube {

// The Response for a Status, with its text made short and printable.
Response failure_response(const Status& status);

// The same for an HTTP reply, whose body may be a Status, plain text, a proxy's HTML, or nothing.
Response failure_response(int code, std::string_view body);

}  // namespace gpushare::kube

#include "kubeclient/transport/request.h"

namespace gpushare::kube {

const char* method_name(Method method) {
  switch (method) {
    case Method::Post:
      return "POST";
    case Method::Patch:
      return "PATCH";
    case Method::Delete:
      return "DELETE";
    case Method::Get:
      break;
  }
  return "GET";
}

bool is_failure(const Request& request, const Response& response) {
  if (response.outcome == Outcome::Withdrawn) return false;
  if (response.code == 429) return request.retry_when_throttled;
  return response.out_of_reach() ? !request.may_be_out_of_reach : !response.ok();
}

}  // namespace gpushare::kube

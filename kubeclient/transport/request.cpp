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

}  // namespace gpushare::kube

#pragma once

#include <string>

#include "common/clock.h"
#include "kubeclient/api/string_map.h"

namespace gpushare::kube {

struct ObjectMeta {
  std::string ns;
  std::string name;
  std::string uid;
  std::string resource_version;
  WallTime created;
  bool terminating = false;
  StringMap labels;
  StringMap annotations;

  // "namespace/name", or the name alone of a cluster-wide object.
  std::string full_name() const { return ns.empty() ? name : ns + "/" + name; }
};

}  // namespace gpushare::kube

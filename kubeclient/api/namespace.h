#pragma once

#include "kubeclient/api/meta.h"

namespace gpushare::kube {

struct Namespace {
  ObjectMeta meta;
};

}  // namespace gpushare::kube

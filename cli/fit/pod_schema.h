#pragma once

#include "common/json_text.h"
#include "kubeclient/transport/yaml_field.h"

namespace gpushare::cli {

// The members of a pod's or a claim's metadata or spec, as JSON that the decoder reads. What bears on
// scheduling gets the type that the API gives it, quoted or not; what cannot is noted as the file's problem.
json::Text typed_object(const kube::YamlField& object);

}  // namespace gpushare::cli

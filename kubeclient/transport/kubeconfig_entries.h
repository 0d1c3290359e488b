#pragma once

#include <string>
#include <vector>

#include "kubeclient/transport/cluster_config.h"
#include "kubeclient/transport/yaml_field.h"

namespace gpushare::kube {

// Readers of a kubeconfig's `cluster` and `user` entries. Problems are noted on the fields.

Server read_server(const YamlField& cluster);
User read_login(const YamlField& user, const YamlField& cluster);
std::vector<std::string> read_impersonation(const YamlField& user);

}  // namespace gpushare::kube

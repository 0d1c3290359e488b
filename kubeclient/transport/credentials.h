#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/result.h"
#include "kubeclient/transport/cluster_config.h"

namespace gpushare::kube {

// No error from here holds any part of a secret.

// One or more certificates in PEM.
Result<> check_certificates(std::string_view pem);

// The token can stand in a header, and the key is usable and belongs to the certificate.
Result<> check_credentials(const Credentials& credentials);

// A token or PEM file, without the white space around it. An empty one is an error.
Result<std::string> read_credential_file(const std::filesystem::path& path);

// `credentials`, with each part that has a file replaced by what that file holds now.
Result<Credentials> reread_credentials(Credentials credentials, const CredentialFiles& files);

}  // namespace gpushare::kube

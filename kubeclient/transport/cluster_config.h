#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/json_text.h"
#include "common/result.h"
#include "kubeclient/transport/url.h"

namespace gpushare::kube {

// Where the API server is, and how to tell that it is the right one.
struct Server {
  Url url;
  std::string certificate_authority;  // PEM. Empty: the system's roots.
  std::string tls_server_name;
  bool insecure_skip_tls_verify = false;
  std::string proxy_url;  // Empty: connect directly.
};

// What is shown to the server. Any part may be empty.
struct Credentials {
  std::string token;
  std::string certificate;  // PEM
  std::string key;          // PEM

  bool operator==(const Credentials&) const = default;
};

// Files that are read again from time to time, because they are rotated.
struct CredentialFiles {
  std::filesystem::path token;
  std::filesystem::path certificate;
  std::filesystem::path key;
};

// A program that prints credentials, such as Azure's kubelogin.
struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  bool interactive = false;  // It gets the terminal, and time for a person to log in.
  bool provide_cluster_info = false;
  json::Text cluster_extension = nullptr;
};

struct User {
  Credentials credentials;  // As they were when the configuration was loaded.
  CredentialFiles files;
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation_headers;
};

struct ClusterConfig {
  Server server;
  User user;
  std::string default_namespace = "default";
  std::string origin;  // For a log line: "in-cluster", or the context and its file.
};

struct ConfigChoice {
  std::filesystem::path kubeconfig;  // Empty: look in the usual places.
  std::string context;               // Empty: the current context.
};

// Where the configuration is looked for when no file is named.
struct ConfigEnvironment {
  static ConfigEnvironment of_this_process();

  std::string kubeconfig_list;  // KUBECONFIG
  std::string service_host;     // KUBERNETES_SERVICE_HOST
  std::string service_port;     // KUBERNETES_SERVICE_PORT
  std::filesystem::path service_account_folder;
  std::filesystem::path home;
  std::string https_proxy;
  std::string no_proxy;
};

// Takes the named file, else KUBECONFIG, else the pod's service account, else ~/.kube/config.
// Whatever can be checked without the server is checked here. An error is one line, names the
// file and the cause, and holds no secret.
Result<ClusterConfig> load_cluster_config(
    const ConfigChoice& choice, const ConfigEnvironment& environment = ConfigEnvironment::of_this_process());

}  // namespace gpushare::kube

#include "kubeclient/transport/cluster_config.h"

#include <cstdlib>

#include "common/text.h"
#include "kubeclient/transport/credentials.h"
#include "kubeclient/transport/kubeconfig.h"
#include "kubeclient/transport/proxy.h"

namespace gpushare::kube {
namespace {

// The first of these variables that is not empty.
std::string environment_value(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return {};
}

// One that cannot be looked at is not missing: reading it will say what is wrong.
bool is_missing(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found;
}

Result<ClusterConfig> load_listed(const std::string& list, const std::string& context) {
  std::vector<std::filesystem::path> paths;
  for (const std::string_view entry : split(list, ":")) {
    if (!entry.empty() && !is_missing(entry)) paths.emplace_back(entry);
  }
  if (paths.empty()) return fail("KUBECONFIG names no file that exists: {}", printable(list));
  return load_kubeconfig(paths, context);
}

Result<ClusterConfig> load_in_cluster(const ConfigEnvironment& environment) {
  const std::string& host = environment.service_host;
  const bool ipv6 = host.find(':') != std::string::npos;
  const Result<Url> url = parse_url((ipv6 ? '[' + host + ']' : host) + ':' + environment.service_port);
  if (!url) return url.error().within("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");

  const std::filesystem::path& folder = environment.service_account_folder;
  const CredentialFiles files{.token = folder / "token"};
  const Result<Credentials> credentials = reread_credentials({}, files);
  if (!credentials) return credentials.error();
  const Result<std::string> authority = read_credential_file(folder / "ca.crt");
  if (!authority) return authority.error();
  if (const Result<> checked = check_certificates(*authority); !checked) {
    return checked.error().within((folder / "ca.crt").native());
  }

  ClusterConfig config{.server = {.url = *url, .certificate_authority = *authority},
                       .user = {.credentials = *credentials, .files = files},
                       .origin = "in-cluster"};
  if (const Result<std::string> name = read_credential_file(folder / "namespace"))
    config.default_namespace = *name;
  return config;
}

Result<ClusterConfig> load_first_found(const ConfigChoice& choice, const ConfigEnvironment& environment) {
  if (!choice.kubeconfig.empty()) return load_kubeconfig({choice.kubeconfig}, choice.context);
  if (!environment.kubeconfig_list.empty()) return load_listed(environment.kubeconfig_list, choice.context);

  // A context can only mean a kubeconfig. Nor does a pod with no token mounted hide the user's own file.
  const std::filesystem::path own = environment.home / ".kube" / "config";
  const bool has_own = !environment.home.empty() && !is_missing(own);
  if (!environment.service_host.empty() && !environment.service_port.empty() && choice.context.empty()) {
    Result<ClusterConfig> config = load_in_cluster(environment);
    if (config) return config;
    if (!has_own || !is_missing(environment.service_account_folder / "token")) {
      return config.error().within("the pod's service account");
    }
  }
  if (has_own) return load_kubeconfig({own}, choice.context);
  return fail("no kubeconfig found: pass --kubeconfig, set KUBECONFIG or create ~/.kube/config");
}

}  // namespace

ConfigEnvironment ConfigEnvironment::of_this_process() {
  return {.kubeconfig_list = environment_value({"KUBECONFIG"}),
          .service_host = environment_value({"KUBERNETES_SERVICE_HOST"}),
          .service_port = environment_value({"KUBERNETES_SERVICE_PORT"}),
          .service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount",
          .home = environment_value({"HOME"}),
          .https_proxy = environment_value({"HTTPS_PROXY", "https_proxy"}),
          .no_proxy = environment_value({"NO_PROXY", "no_proxy"})};
}

Result<ClusterConfig> load_cluster_config(const ConfigChoice& choice, const ConfigEnvironment& environment) {
  Result<ClusterConfig> config = load_first_found(choice, environment);
  if (!config) return Error{printable(config.error().message)};
  Server& server = config->server;
  if (server.proxy_url.empty() && server.url.secure() && !environment.https_proxy.empty() &&
      !bypasses_proxy(server.url, environment.no_proxy)) {
    const Result<std::string> proxy = parse_proxy_url(environment.https_proxy);
    if (!proxy) return proxy.error().within("HTTPS_PROXY");
    server.proxy_url = *proxy;
  }
  return config;
}

}  // namespace gpushare::kube

#include "kubeclient/transport/kubeconfig_entries.h"

#include <unistd.h>

#include "common/text.h"
#include "kubeclient/transport/base64.h"
#include "kubeclient/transport/credentials.h"
#include "kubeclient/transport/process.h"
#include "kubeclient/transport/proxy.h"

namespace gpushare::kube {
namespace {

constexpr std::string_view kExecV1 = "client.authentication.k8s.io/v1";
constexpr std::string_view kExecV1Beta1 = "client.authentication.k8s.io/v1beta1";
constexpr std::string_view kExecExtension = "client.authentication.k8s.io/exec";

// Relative to the file that holds the field.
std::filesystem::path read_path(const YamlField& field) {
  const std::string text = field.text();
  if (text.empty()) return {};
  std::error_code ignored;
  return std::filesystem::absolute(field.file().parent_path() / text, ignored);
}

std::string read_named_file(const YamlField& field) {
  Result<std::string> content = read_credential_file(read_path(field));
  // The error would name the path, and people do paste a key or a token where its path belongs.
  constexpr std::size_t kShortestSecret = 100;
  const std::string path = field.text();
  const bool pasted = path.starts_with("-----") || path.starts_with("LS0t") ||
                      (path.size() >= kShortestSecret && path.find('/') == std::string::npos);
  if (!content && pasted) field.reject("expected the path of a file, not its content");
  return field.accept(std::move(content));
}

// From the file that `key` names, or from the base64 under `key`-data.
std::string read_pem(const YamlField& entry, const std::string& key) {
  const YamlField file = entry[key];
  const YamlField data = entry[key + "-data"];
  if (file.text().empty()) return data.accept(decode_base64(data.text()));
  if (!data.text().empty()) data.reject(fmt::format("cannot be given together with {}", key));
  return read_named_file(file);
}

Url read_server_url(const YamlField& field) {
  const std::string text(trim(field.text()));
  if (text.empty()) field.reject("is missing");
  Url url = field.accept(parse_url(text));
  if (url.scheme != "https" && url.scheme != "http") field.reject("the scheme must be https or http");
  return url;
}

std::string read_tls_server_name(const YamlField& field) {
  const std::string name = field.text();
  if (name.empty()) return {};
  std::string host = name.find(':') == std::string::npos ? name : '[' + name + ']';
  const Result<Url> url = parse_url(host);
  if (!url || url->host != host) field.reject("expected a host name or an address");
  return host;
}

bool read_interactive_mode(const YamlField& field) {
  const std::string mode = field.text();
  const bool terminal = ::isatty(STDIN_FILENO) == 1;
  if (mode == "Never") return false;
  if (mode == "Always" && !terminal) field.reject("is Always, but standard input is not a terminal");
  if (mode != "Always" && mode != "IfAvailable" && !mode.empty())
    field.reject("expected Never, IfAvailable or Always");
  return terminal;
}

std::string read_exec_command(const YamlField& exec) {
  const YamlField field = exec["command"];
  const std::string name = field.text();
  if (name.empty()) field.reject("is missing");
  const bool is_path = name.find('/') != std::string::npos;
  if (std::optional<std::string> program = find_program(is_path ? read_path(field).native() : name))
    return *program;

  std::vector<std::string> words{
      fmt::format("the exec plugin {} is not {}.", name, is_path ? "an executable file" : "on PATH")};
  const std::string hint = exec["installHint"].text();
  for (const std::string_view line : split(hint, "\n")) {
    if (!trim(line).empty()) words.emplace_back(trim(line));
  }
  field.reject(join(words, " "));
  return {};
}

ExecPlugin read_exec(const YamlField& exec, const YamlField& cluster) {
  ExecPlugin plugin{.api_version = exec["apiVersion"].text()};
  if (plugin.api_version != kExecV1 && plugin.api_version != kExecV1Beta1) {
    exec["apiVersion"].reject(fmt::format("expected {} or {}", kExecV1, kExecV1Beta1));
  }
  plugin.command = read_exec_command(exec);
  for (const YamlField& arg : exec["args"].items()) plugin.args.push_back(arg.text());
  for (const YamlField& variable : exec["env"].items()) {
    plugin.env.emplace_back(variable["name"].text(), variable["value"].text());
  }
  plugin.interactive = read_interactive_mode(exec["interactiveMode"]);
  plugin.provide_cluster_info = exec["provideClusterInfo"].flag();
  for (const YamlField& extension : cluster["extensions"].items()) {
    if (extension["name"].text() == kExecExtension) plugin.cluster_extension = extension["extension"].json();
  }
  return plugin;
}

void reject_unsupported_logins(const YamlField& user) {
  if (const YamlField provider = user["auth-provider"]) {
    provider.reject(fmt::format("\"{}\" is not supported; use an exec plugin, such as kubelogin",
                                provider["name"].text()));
  }
  if (const YamlField name = user["username"]; !name.text().empty()) {
    name.reject("a user name and password are not supported; use a token, a certificate or an exec plugin");
  }
}

// The file wins whenever it can be read.
std::string read_token(const YamlField& user) {
  const YamlField file = user["tokenFile"];
  std::string token(trim(user["token"].text()));
  if (file.text().empty() || (!token.empty() && !read_credential_file(read_path(file)))) return token;
  return read_named_file(file);
}

}  // namespace

Server read_server(const YamlField& cluster) {
  Server server{.url = read_server_url(cluster["server"])};
  if (const YamlField proxy = cluster["proxy-url"]; !proxy.text().empty()) {
    server.proxy_url = proxy.accept(parse_proxy_url(proxy.text()));
  }
  if (!server.url.secure()) return server;

  server.tls_server_name = read_tls_server_name(cluster["tls-server-name"]);
  const YamlField insecure = cluster["insecure-skip-tls-verify"];
  server.insecure_skip_tls_verify = insecure.flag();
  server.certificate_authority = read_pem(cluster, "certificate-authority");
  if (server.certificate_authority.empty()) return server;

  if (server.insecure_skip_tls_verify)
    insecure.reject("cannot be given together with a certificate authority");
  if (const Result<> checked = check_certificates(server.certificate_authority); !checked) {
    const YamlField file = cluster["certificate-authority"];
    (file.text().empty() ? cluster["certificate-authority-data"] : file).reject(checked.error().message);
  }
  return server;
}

User read_login(const YamlField& user, const YamlField& cluster) {
  reject_unsupported_logins(user);
  User login{.credentials = {.token = read_token(user),
                             .certificate = read_pem(user, "client-certificate"),
                             .key = read_pem(user, "client-key")},
             .files = {.token = read_path(user["tokenFile"]),
                       .certificate = read_path(user["client-certificate"]),
                       .key = read_path(user["client-key"])}};
  if (const Result<> checked = check_credentials(login.credentials); !checked)
    user.reject(checked.error().message);
  // As with kubectl, a token or a certificate turns the plugin off.
  if (user["exec"] && login.credentials == Credentials{}) login.exec = read_exec(user["exec"], cluster);
  return login;
}

std::vector<std::string> read_impersonation(const YamlField& user) {
  std::vector<std::string> headers;
  const auto add = [&](const std::string& name, const YamlField& field) {
    const std::string value = field.text();
    if (printable(value) != value) field.reject("holds a control character");
    if (!value.empty()) headers.push_back(fmt::format("Impersonate-{}: {}", name, value));
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const YamlField& group : user["as-groups"].items()) add("Group", group);
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    for (const YamlField& value : values.items()) add("Extra-" + url_escape(key), value);
  }
  if (!headers.empty() && trim(user["as"].text()).empty())
    user["as"].reject("must name the user to impersonate");
  return headers;
}

}  // namespace gpushare::kube

#include "kubeclient/transport/exec_plugin.h"

#include "common/json.h"
#include "common/json_text.h"
#include "common/text.h"
#include "kubeclient/transport/base64.h"
#include "kubeclient/transport/credentials.h"
#include "kubeclient/transport/process.h"

namespace gpushare::kube {
namespace {

constexpr Duration kPluginTimeout = std::chrono::seconds{30};
constexpr Duration kInteractivePluginTimeout = std::chrono::minutes{5};

json::Text cluster_info(const ExecPlugin& plugin, const Server& server) {
  json::Fields fields{{"server", server.url.text()}};
  if (!server.tls_server_name.empty()) fields.emplace_back("tls-server-name", server.tls_server_name);
  if (server.insecure_skip_tls_verify) fields.emplace_back("insecure-skip-tls-verify", true);
  if (!server.certificate_authority.empty()) {
    fields.emplace_back("certificate-authority-data", encode_base64(server.certificate_authority));
  }
  if (!server.proxy_url.empty()) fields.emplace_back("proxy-url", server.proxy_url);
  fields.emplace_back("config", plugin.cluster_extension);
  return json::object(fields);
}

std::string exec_info(const ExecPlugin& plugin, const Server& server) {
  json::Fields spec{{"interactive", plugin.interactive}};
  if (plugin.provide_cluster_info) spec.emplace_back("cluster", cluster_info(plugin, server));
  return json::object(
             {{"kind", "ExecCredential"}, {"apiVersion", plugin.api_version}, {"spec", json::object(spec)}})
      .str();
}

}  // namespace

Result<ExecCredential> run_exec_plugin(const ExecPlugin& plugin, const Server& server,
                                       const std::atomic<bool>& abandoned) {
  Command command{.program = plugin.command,
                  .args = plugin.args,
                  .env = plugin.env,
                  .interactive = plugin.interactive,
                  .timeout = plugin.interactive ? kInteractivePluginTimeout : kPluginTimeout};
  command.env.emplace_back("KUBERNETES_EXEC_INFO", exec_info(plugin, server));

  const Result<std::string> output = run_command(command, abandoned);
  Result<ExecCredential> credential =
      output ? parse_exec_credential(*output, plugin.api_version) : output.error();
  if (!credential) return credential.error().within("exec plugin " + printable(plugin.command));
  return credential;
}

Result<ExecCredential> parse_exec_credential(std::string_view output, std::string_view api_version) {
  const Result<std::string> text = normalize_text(output);
  json::Parser parser;
  const Result<json::View> document = text ? parser.parse(*text) : text.error();
  if (!document || (*document)["kind"].text() != "ExecCredential") {
    return fail("did not print an ExecCredential in JSON");
  }
  if ((*document)["apiVersion"].text() != api_version) return fail("did not answer in {}", api_version);

  const json::View status = (*document)["status"];
  ExecCredential credential{.credentials = {.token = std::string(trim(status["token"].text())),
                                            .certificate = status["clientCertificateData"].string(),
                                            .key = status["clientKeyData"].string()}};
  if (credential.credentials == Credentials{}) return fail("printed neither a token nor a certificate");
  if (const Result<> checked = check_credentials(credential.credentials); !checked) return checked.error();
  if (const json::View expiry = status["expirationTimestamp"]) {
    credential.expires = parse_rfc3339(expiry.text());
    if (!credential.expires) return fail("printed an expirationTimestamp that is not in RFC 3339's form");
  }
  return credential;
}

}  // namespace gpushare::kube

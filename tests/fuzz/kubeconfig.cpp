// The input is a kubeconfig, and is read as a manifest too. It is only loaded: nothing is run or dialled.

#include "kubeclient/transport/kubeconfig.h"

#include <algorithm>
#include <cstdlib>

#include "common/json.h"
#include "common/text.h"
#include "kubeclient/transport/yaml_field.h"
#include "tests/fuzz/targets.h"
#include "tests/kubeclient/transport/support/key_pair.h"
#include "tests/support/folder.h"

namespace gpushare::fuzz {
namespace {

constexpr std::string_view kSecretToken = "the-secret-in-the-token-file";

// The files that a kubeconfig can name.
struct Scratch : test::Folder {
  Scratch() {
    const kube::KeyPair pair = kube::make_key_pair("me");
    write("crt", pair.certificate);
    write("key", pair.key);
    write("token", std::string(kSecretToken));
    write_script("bin/login", "exit 1");
    ::setenv("PATH", (path() / "bin").c_str(), 1);
  }
};

// As JSON, the file shows each value that its reader could take for a path, with all escapes undone.
bool could_leave_scratch(std::string_view as_json) {
  return as_json.find("\"/") != std::string_view::npos || as_json.find("..") != std::string_view::npos;
}

void check_refusal(const Error& error, std::string_view as_json) {
  GPUSHARE_CHECK(printable(error.message) == error.message);
  for (const std::string_view secret : {kSecretToken, std::string_view("PRIVATE KEY")}) {
    GPUSHARE_CHECK(error.message.find(secret) == std::string::npos ||
                   as_json.find(secret) != std::string_view::npos);
  }
}

void check_config(const kube::ClusterConfig& config) {
  const auto& [server, user, ns, origin] = config;
  const auto is_one_line = [](std::string_view text) {
    return text.find_first_of(std::string_view("\0\r\n", 3)) == std::string_view::npos;
  };
  for (const std::string& sent :
       {server.url.text(), server.proxy_url, server.tls_server_name, user.credentials.token}) {
    GPUSHARE_CHECK(is_one_line(sent));
  }
  GPUSHARE_CHECK(std::ranges::all_of(user.impersonation_headers, is_one_line));
  GPUSHARE_CHECK(printable(origin) == origin);
  GPUSHARE_CHECK(!ns.empty() && !server.url.host.empty());
  GPUSHARE_CHECK(server.url.secure() || (user.credentials == kube::Credentials() && !user.exec));
  GPUSHARE_CHECK(!server.insecure_skip_tls_verify || server.certificate_authority.empty());
}

void check_as_manifest(std::string_view input) {
  const Result<std::string> text = normalize_text(input);
  if (!text) return;
  const auto documents = kube::YamlField::parse_documents(*text, "manifest");
  if (!documents) return check_refusal(documents.error(), "");
  json::Parser parser;
  for (const kube::YamlField& document : *documents) GPUSHARE_CHECK(parser.parse(document.json().str()));
}

}  // namespace

void kubeconfig(std::string_view input) {
  check_as_manifest(input);

  static const Scratch scratch;
  const std::string path = scratch.write("config", std::string(input));
  const Result<kube::YamlField> file = kube::YamlField::load(path);
  if (!file) return check_refusal(file.error(), "");
  const std::string as_json = file->json().str();
  if (file->problem()) return check_refusal(*file->problem(), as_json);
  if (could_leave_scratch(as_json)) return;

  const Result<kube::ClusterConfig> config = kube::load_kubeconfig({path}, "");
  config ? check_config(*config) : check_refusal(config.error(), as_json);
}

}  // namespace gpushare::fuzz

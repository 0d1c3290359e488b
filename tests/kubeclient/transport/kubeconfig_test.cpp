#include "kubeclient/transport/kubeconfig.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "common/text.h"
#include "kubeclient/transport/base64.h"
#include "kubeclient/transport/input_limits.h"
#include "tests/kubeclient/transport/support/key_pair.h"
#include "tests/kubeclient/transport/support/results.h"
#include "tests/support/folder.h"

namespace gpushare::kube {
namespace {

using testing::ElementsAre;

constexpr std::string_view kPlainKubeconfig = R"(current-context: x
contexts:
- name: x
  context: {cluster: c, user: u, namespace: team}
clusters:
- name: c
  cluster:
    server: https://api.test:6443
    insecure-skip-tls-verify: true
users:
- name: u
  user:
    token: hunter2
)";

// The cluster's fields are on line 3, and the user's on line 4.
std::string kubeconfig_with(const std::string& user, const std::string& cluster = "server: api.test") {
  return "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n"
         "clusters: [{name: c, cluster: {" +
         cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n";
}

std::string as_powershell_saves(std::string_view ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
  return bytes;
}

class KubeconfigTest : public testing::Test {
 protected:
  Result<ClusterConfig> load(std::string_view text) {
    return load_kubeconfig({folder.write("config", std::string(text))}, "");
  }

  // Without the folder's name.
  std::string problem(std::string_view text) {
    const std::string whole = problem_of(load(text));
    const std::vector<std::string_view> parts = split(whole, folder.path().native() + '/');
    return join({parts.begin(), parts.end()}, "");
  }

  test::Folder folder;
};

TEST_F(KubeconfigTest, ReadsTheSameHoweverItWasSaved) {
  const std::string forms[] = {
      std::string(kPlainKubeconfig), "\xef\xbb\xbf---\r\n" + std::string(kPlainKubeconfig),
      as_powershell_saves(kPlainKubeconfig),
      std::string("{\n\t") + R"("current-context": "x", "contexts": [{"name": "x", "context":
          {"cluster": "c", "user": "u", "namespace": "team"}}], "users": [{"name":"u","user":{"token":"hunter2"}}],
          "clusters": [{"name": "c", "cluster": {"server": "https:\/\/api.test:6443", "insecure-skip-tls-verify": true}}]})",
      R"(# Comments, nulls, anchors, merges and a quoted boolean.
preferences: ~
shared: &shared {server: "https://other.test", insecure-skip-tls-verify: "true"}
current-context: &name x  # mine
contexts: [~, {name: *name, context: {cluster: c, user: u, namespace: team}}]
clusters:
- name: c
  cluster: {<<: [*shared], server: "https://api.test:6443/", certificate-authority: "", extensions: null}
users:
- {name: unused, user: {auth-provider: {name: gcp}, client-key: /no/such/file}}
- name: u
  user:
    exec: null
    auth-provider:
    token: |
      hunter2
)"};
  for (const std::string& form : forms) {
    SCOPED_TRACE(printable(form));
    const Result<ClusterConfig> config = load(form);
    ASSERT_TRUE(config) << problem_of(config);
    EXPECT_EQ(config->server.url.text(), "https://api.test:6443");
    EXPECT_TRUE(config->server.insecure_skip_tls_verify);
    EXPECT_EQ(config->user.credentials, Credentials{.token = "hunter2"});
    EXPECT_EQ(config->default_namespace, "team");
  }
}

TEST_F(KubeconfigTest, FirstFileToDefineANameWinsAndPathsAreRelativeToIt) {
  folder.write("b/token", "from-b");
  const std::vector<std::filesystem::path> files = {
      folder.write("empty", ""),
      folder.write("a/config", "{current-context: x, clusters: [{name: c, cluster: {server: first.test}}]}"),
      folder.write("b/config",
                   kubeconfig_with("tokenFile: token", "server: second.test, tls-server-name: second"))};
  const Result<ClusterConfig> config = load_kubeconfig(files, "");
  EXPECT_EQ(config->server.url.host, "first.test");
  EXPECT_EQ(config->server.tls_server_name, "");
  EXPECT_EQ(config->user.credentials.token, "from-b");
  EXPECT_THAT(problem_of(load_kubeconfig(files, "y")),
              testing::EndsWith("b/config: no context is named \"y\""));
}

TEST_F(KubeconfigTest, TakesCertificatesFromFilesOrWrappedBase64) {
  const KeyPair pair = make_key_pair("me");
  folder.write("my key", as_powershell_saves(pair.key));
  const std::string wrapped = '"' + encode_base64(pair.certificate).insert(64, "\\n  ") + '"';
  const Result<ClusterConfig> config =
      load(kubeconfig_with("client-key: my key, client-certificate-data: " + wrapped,
                           "server: api.test, certificate-authority-data: " + wrapped));
  ASSERT_TRUE(config) << problem_of(config);
  EXPECT_EQ(config->server.certificate_authority, pair.certificate);
  EXPECT_EQ(config->user.credentials, (Credentials{.certificate = pair.certificate, .key = pair.key}));
}

TEST_F(KubeconfigTest, TokenFileWinsWhenItCanBeRead) {
  const std::string text = kubeconfig_with("token: inline, tokenFile: token");
  EXPECT_EQ(load(text)->user.credentials.token, "inline");
  folder.write("token", "filed\n");
  EXPECT_EQ(load(text)->user.credentials.token, "filed");
}

TEST_F(KubeconfigTest, ReadsAnExecPluginUnlessThereIsAToken) {
  const std::string program = folder.write_script("bin/login", "");
  const std::string exec =
      "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: bin/login, args: [get-token, 5], "
      "env: [{name: A, value: b}], interactiveMode: Never, provideClusterInfo: true}";
  const std::string cluster =
      "server: api.test, extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1, '1', "
      "true, ~]}}]";
  const ExecPlugin plugin = load(kubeconfig_with(exec, cluster))->user.exec.value();
  EXPECT_EQ(plugin.command, program);
  EXPECT_THAT(plugin.args, ElementsAre("get-token", "5"));
  EXPECT_THAT(plugin.env, ElementsAre(testing::Pair("A", "b")));
  EXPECT_TRUE(plugin.provide_cluster_info);
  EXPECT_EQ(plugin.cluster_extension.str(), R"({"a":[1,"1",true,null]})");

  EXPECT_FALSE(load(kubeconfig_with(exec + ", token: t"))->user.exec);
}

TEST_F(KubeconfigTest, ImpersonatesInEveryForm) {
  const auto config =
      load(kubeconfig_with("as: ann, as-uid: 7, as-groups: [a, b], as-user-extra: {x.test/scope: [view]}"));
  EXPECT_THAT(config->user.impersonation_headers,
              ElementsAre("Impersonate-User: ann", "Impersonate-Uid: 7", "Impersonate-Group: a",
                          "Impersonate-Group: b", "Impersonate-Extra-x.test%2Fscope: view"));
}

TEST_F(KubeconfigTest, NamesWhatIsWrongWithTheFile) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "config: no current-context is set; choose one with --context"},
      {"hunter2", "config:1: expected a mapping of keys to values"},
      {"a: b\nc: \"hunter\\2\"", "config:2: not valid YAML or JSON: unknown escape character"},
      {"current-context: x\ncontexts: 3", "config:2: contexts: expected a list"},
      {"current-context: x\ncontexts: [{name: x, context: {cluster: \"a\\eb\"}}]",
       R"(config:2: cluster: no cluster is named "a\x1bb")"},
      {join(std::vector<std::string>(5000), "- "), "config: nested too deeply"},
      {"&a {<<: [*a, *a]}", "config:1: <<: nested too deeply: over 64 levels"},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(problem(text), want);
}

TEST_F(KubeconfigTest, OneValueMayFillTheFile) {
  const std::string token(kMaxConfigBytes - kubeconfig_with("token: ").size(), 't');
  EXPECT_EQ(load(kubeconfig_with("token: " + token))->user.credentials.token.size(), token.size());
  EXPECT_EQ(problem(kubeconfig_with("token: t" + token)), "config is larger than the limit of 4194304 bytes");
}

TEST_F(KubeconfigTest, NamesWhatIsWrongWithTheCluster) {
  const std::string pem = make_key_pair("ca").certificate;
  folder.write("ca", pem);
  folder.write("cut", pem + '\n' + pem.substr(0, 200));
  const std::pair<const char*, const char*> cases[] = {
      {"", "server: is missing"},
      {"server: 'ftp://a'", "server: the scheme must be https or http"},
      {"server: a, proxy-url: 'ftp://me:hunter2@p'", "proxy-url: the scheme must be http, https or socks5"},
      {"server: a, tls-server-name: b/c", "tls-server-name: expected a host name or an address"},
      {"server: a, insecure-skip-tls-verify: maybe", "insecure-skip-tls-verify: expected true or false"},
      {"server: a, insecure-skip-tls-verify: true, certificate-authority: ca",
       "insecure-skip-tls-verify: cannot be given together with a certificate authority"},
      {"server: a, certificate-authority: gone",
       "certificate-authority: cannot read gone: No such file or directory"},
      {"server: a, certificate-authority: cut", "certificate-authority: a PEM certificate in it is damaged"},
      {"server: a, certificate-authority-data: DATA+OMITTED",
       "certificate-authority-data: it holds no PEM certificate"},
      {"server: a, certificate-authority-data: '!!!!'", "certificate-authority-data: not base64"},
      {"server: a, certificate-authority: ca, certificate-authority-data: QQ==",
       "certificate-authority-data: cannot be given together with certificate-authority"},
  };
  for (const auto& [cluster, want] : cases)
    EXPECT_EQ(problem(kubeconfig_with("", cluster)), fmt::format("config:3: {}", want));
}

TEST_F(KubeconfigTest, NamesWhatIsWrongWithTheUser) {
  const KeyPair other = make_key_pair("other");
  folder.write("crt", make_key_pair("me").certificate);
  folder.write("key", other.key);
  folder.write("blank", "\n");
  const std::pair<std::string, const char*> cases[] = {
      {"auth-provider: {name: oidc, config: {id-token: hunter2}}",
       "auth-provider: \"oidc\" is not supported; use an exec plugin, such as kubelogin"},
      {"username: a, password: hunter2",
       "username: a user name and password are not supported; use a token, a certificate or an exec plugin"},
      {R"(token: "hunter2\r\nX: y")", "user: the token holds a control character"},
      {"token: [hunter2]", "token: expected text"},
      {"tokenFile: blank", "tokenFile: blank is empty"},
      {"client-certificate: crt", "user: the client certificate has no key"},
      {"client-certificate: crt, client-key: crt",
       "user: the client key is not an unencrypted private key in PEM"},
      {"client-certificate: crt, client-key: key",
       "user: the client key does not belong to the client certificate"},
      {"client-key: " + encode_base64(other.key), "client-key: expected the path of a file, not its content"},
      {"as-groups: [a]", "as: must name the user to impersonate"},
      {R"(as: "a\nX: y")", "as: holds a control character"},
      {"exec: {command: sh}",
       "apiVersion: expected client.authentication.k8s.io/v1 or client.authentication.k8s.io/v1beta1"},
      {R"(exec: {apiVersion: client.authentication.k8s.io/v1, command: no-login, installHint: "\nGet it\nhere."})",
       "command: the exec plugin no-login is not on PATH. Get it here."},
  };
  for (const auto& [user, want] : cases)
    EXPECT_EQ(problem(kubeconfig_with(user)), fmt::format("config:4: {}", want));
}

RC_GTEST_PROP(Kubeconfig, DamageGivesAConfigOrOnePrintableLineWithoutTheToken, ()) {
  std::string text(kPlainKubeconfig);
  for (int edits = *rc::gen::inRange(1, 5); edits > 0; --edits) {
    const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    text.replace(at, *rc::gen::inRange(0, 3), 1,
                 *rc::gen::elementOf(std::string("{}[]:-,&*!|>'\"#%\\ \t\n\x1b\xff")));
  }
  const test::Folder folder;
  const std::string problem = problem_of(load_kubeconfig({folder.write("config", text)}, ""));
  RC_ASSERT(printable(problem) == problem);
  RC_ASSERT(problem.find("hunter2") == std::string::npos);
}

RC_GTEST_PROP(Base64, DecodesWhatItEncodes, (const std::string& bytes)) {
  RC_ASSERT(*decode_base64(encode_base64(bytes)) == bytes);
}

}  // namespace
}  // namespace gpushare::kube

#include "kubeclient/transport/exec_plugin.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "common/file.h"
#include "tests/kubeclient/transport/support/key_pair.h"
#include "tests/kubeclient/transport/support/results.h"
#include "tests/support/folder.h"

namespace gpushare::kube {
namespace {

std::string printed_credential(const json::Fields& status) {
  return json::object({{"kind", "ExecCredential"}, {"apiVersion", "v1"}, {"status", json::object(status)}})
      .str();
}

TEST(ExecPlugin, MayPrintATokenWithAnExpiry) {
  const auto credential = parse_exec_credential(
      "\xef\xbb\xbf" +
          printed_credential({{"token", "t"}, {"expirationTimestamp", "2030-01-02T04:04:05+01:00"}}),
      "v1");
  EXPECT_EQ(credential->credentials, Credentials{.token = "t"});
  EXPECT_EQ(credential->expires, parse_rfc3339("2030-01-02T03:04:05Z"));
}

TEST(ExecPlugin, MayPrintACertificateWithNoExpiry) {
  const KeyPair pair = make_key_pair("me");
  const auto credential = parse_exec_credential(
      printed_credential({{"clientCertificateData", pair.certificate}, {"clientKeyData", pair.key}}), "v1");
  EXPECT_EQ(credential->credentials, (Credentials{.certificate = pair.certificate, .key = pair.key}));
  EXPECT_FALSE(credential->expires);
}

TEST(ExecPlugin, BadOutputIsNamedAndNotRepeated) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "did not print an ExecCredential in JSON"},
      {"your token is secret", "did not print an ExecCredential in JSON"},
      {R"({"kind":"ExecCredential","apiVersion":"secret"})", "did not answer in v1"},
      {printed_credential({}), "printed neither a token nor a certificate"},
      {printed_credential({{"token", "secret\r\nX: y"}}), "the token holds a control character"},
      {printed_credential({{"clientKeyData", "secret"}}), "the client key has no certificate"},
      {printed_credential({{"token", "secret"}, {"expirationTimestamp", 5}}),
       "printed an expirationTimestamp that is not in RFC 3339's form"},
  };
  for (const auto& [output, want] : cases) EXPECT_EQ(problem_of(parse_exec_credential(output, "v1")), want);
}

RC_GTEST_PROP(ExecPlugin, NeverYieldsATokenThatCouldEndAHeader, (const std::string& token)) {
  const auto credential = parse_exec_credential(printed_credential({{"token", token}}), "v1");
  RC_ASSERT((!credential || credential->credentials.token.find_first_of("\r\n") == std::string::npos));
}

TEST(ExecPlugin, IsToldOfTheClusterIfItAsks) {
  const test::Folder folder;
  const ExecPlugin plugin{
      .api_version = "v1",
      .command = folder.write_script("login", R"(printf %s "$KUBERNETES_EXEC_INFO" >info; exit 1)"),
      .provide_cluster_info = true,
      .cluster_extension = json::object({{"audience", "a"}})};
  const auto credential =
      run_exec_plugin(plugin, {.url = *parse_url("api.test"), .certificate_authority = "CA"}, false);

  EXPECT_EQ(problem_of(credential), "exec plugin " + plugin.command + ": exited with status 1");
  EXPECT_EQ(
      *read_file(folder.path() / "info", 1000),
      R"({"kind":"ExecCredential","apiVersion":"v1","spec":{"interactive":false,"cluster":)"
      R"({"server":"https://api.test","certificate-authority-data":"Q0E=","config":{"audience":"a"}}}})");
}

}  // namespace
}  // namespace gpushare::kube

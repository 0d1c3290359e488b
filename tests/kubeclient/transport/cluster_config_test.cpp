#include "kubeclient/transport/cluster_config.h"

#include <gmock/gmock.h>

#include "tests/kubeclient/transport/support/key_pair.h"
#include "tests/support/folder.h"

namespace gpushare::kube {
namespace {

using testing::HasSubstr;

class ClusterConfigTest : public testing::Test {
 protected:
  std::string write_config_for(const std::string& host, const std::string& file) {
    return folder.write(file,
                        "{current-context: x, contexts: [{name: x, context: {cluster: c}}], "
                        "clusters: [{name: c, cluster: {server: " +
                            host + "}}]}");
  }

  void enter_pod() {
    environment.service_host = "fd00::1";
    environment.service_port = "443";
    folder.write("account/token", "pod-token\n");
    folder.write("account/ca.crt", make_key_pair("ca").certificate);
    folder.write("account/namespace", "gpushare-system");
  }

  // The server's host, or else the error.
  std::string host(const ConfigChoice& choice = {}) {
    const Result<ClusterConfig> config = load_cluster_config(choice, environment);
    return config ? config->server.url.host : config.error().message;
  }

  test::Folder folder;
  ConfigEnvironment environment{.service_account_folder = folder.path() / "account", .home = folder.path()};
};

TEST_F(ClusterConfigTest, EachSourceWinsOverTheOneBefore) {
  EXPECT_THAT(host(), HasSubstr("no kubeconfig found"));
  write_config_for("home", ".kube/config");
  EXPECT_EQ(host(), "home");
  enter_pod();
  EXPECT_EQ(host(), "[fd00::1]");
  environment.kubeconfig_list =
      ":/no/such/file:" + write_config_for("listed", "a") + ':' + write_config_for("later", "b");
  EXPECT_EQ(host(), "listed");
  EXPECT_EQ(host({.kubeconfig = write_config_for("named", "c")}), "named");
}

TEST_F(ClusterConfigTest, NeverFallsBackToAnotherClusterThanTheOneMeant) {
  write_config_for("home", ".kube/config");
  EXPECT_EQ(host({.kubeconfig = "/no/such/file"}), "cannot read /no/such/file: No such file or directory");
  environment.kubeconfig_list = "/no/such/file";
  EXPECT_EQ(host(), "KUBECONFIG names no file that exists: /no/such/file");
}

TEST_F(ClusterConfigTest, InAPodUsesTheServiceAccount) {
  enter_pod();
  const Result<ClusterConfig> config = load_cluster_config({}, environment);
  EXPECT_EQ(config->server.url.text(), "https://[fd00::1]:443");
  EXPECT_THAT(config->server.certificate_authority, HasSubstr("BEGIN CERTIFICATE"));
  EXPECT_EQ(config->user.credentials.token, "pod-token");
  EXPECT_EQ(config->user.files.token, folder.path() / "account/token");
  EXPECT_EQ(config->default_namespace, "gpushare-system");
}

TEST_F(ClusterConfigTest, InAPodNamesTheFileThatIsWrong) {
  enter_pod();
  folder.write("account/ca.crt", "garbage");
  EXPECT_THAT(host(), HasSubstr("ca.crt: it holds no PEM certificate"));
  std::filesystem::remove(folder.path() / "account/token");
  EXPECT_THAT(host(), HasSubstr("account/token: No such file"));
}

TEST_F(ClusterConfigTest, InAPodUsesTheHomeFileForAContextOrWhenNoTokenIsMounted) {
  enter_pod();
  write_config_for("home", ".kube/config");
  EXPECT_EQ(host({.context = "x"}), "home");
  std::filesystem::remove(folder.path() / "account/token");
  EXPECT_EQ(host(), "home");
}

TEST_F(ClusterConfigTest, TakesTheProxyFromTheEnvironmentUnlessExempt) {
  write_config_for("api.test", ".kube/config");
  environment.https_proxy = "proxy.test:3128";
  EXPECT_EQ(load_cluster_config({}, environment)->server.proxy_url, "http://proxy.test:3128");
  environment.no_proxy = ".test";
  EXPECT_EQ(load_cluster_config({}, environment)->server.proxy_url, "");
}

}  // namespace
}  // namespace gpushare::kube

#include "kubeclient/transport/authenticator.h"

#include <gmock/gmock.h>

#include "tests/kubeclient/transport/support/key_pair.h"
#include "tests/kubeclient/transport/support/waiting.h"
#include "tests/support/folder.h"

namespace gpushare::kube {
namespace {

using namespace std::chrono_literals;

class AuthenticatorTest : public testing::Test {
 protected:
  void start() {
    authenticator = std::make_unique<Authenticator>(loop, config, [this] { return now; });
  }

  void start_with_token_file() {
    config.user = {.credentials = {.token = "old"}, .files = {.token = folder.write("token", "old")}};
    start();
  }

  // The plugin prints the token "1", then "2", each good for an hour from `now`'s first value.
  void start_with_plugin() {
    folder.write("runs", "");
    const std::string script = R"sh([ -e broken ] && rm broken && exit 1
      echo >>runs
      echo '{"kind": "ExecCredential", "apiVersion": "v1",
             "status": {"token": "'$(wc -l <runs)'", "expirationTimestamp": "2030-01-01T01:00:00Z"}}')sh";
    config.user.exec = ExecPlugin{.api_version = "v1", .command = folder.write_script("login", script)};
    start();
  }

  // The token, or else the error.
  std::string token() {
    std::string got;
    const auto ticket = authenticator->get([&](const Result<SharedCredentials>& result) {
      if (result) last = *result;
      got = result ? last->token : result.error().message;
    });
    run_until(loop, [&] { return !got.empty(); });
    return got;
  }

  test::Folder folder;
  EventLoop loop;
  ClusterConfig config;
  WallTime now = parse_rfc3339("2030-01-01T00:00:00Z").value();
  std::unique_ptr<Authenticator> authenticator;
  SharedCredentials last;
};

TEST_F(AuthenticatorTest, ReadsARotatedTokenWithinAMinute) {
  start_with_token_file();
  folder.write("token", "new\r\n");
  now += 49s;
  EXPECT_EQ(token(), "old");
  now += 1s;
  EXPECT_EQ(token(), "new");
}

TEST_F(AuthenticatorTest, KeepsTheOldTokenWhileTheFileIsUnusable) {
  start_with_token_file();
  for (const char* content : {"", "two\nlines"}) {
    folder.write("token", content);
    now += 1min;
    EXPECT_EQ(token(), "old");
  }
  std::filesystem::remove(config.user.files.token);
  now += 1min;
  EXPECT_EQ(token(), "old");
}

TEST_F(AuthenticatorTest, TakesARotatedCertificateOnlyTogetherWithItsKey) {
  const KeyPair before = make_key_pair("before");
  const KeyPair after = make_key_pair("after");
  config.user = {.credentials = {"t", before.certificate, before.key},
                 .files = {.certificate = folder.write("crt", after.certificate),
                           .key = folder.write("key", before.key)}};
  start();
  now += 1min;
  token();
  EXPECT_EQ(last->certificate, before.certificate);

  folder.write("key", after.key);
  now += 1min;
  token();
  EXPECT_EQ(last->certificate, after.certificate);
}

TEST_F(AuthenticatorTest, RunsThePluginOnceForAllWhoWaitAndThenRenewsEarlyWithoutMakingAnyoneWait) {
  start_with_plugin();
  bool cancelled_was_called = false;
  authenticator->get([&](const auto&) { cancelled_was_called = true; }).reset();
  EXPECT_EQ(token(), "1");
  EXPECT_FALSE(cancelled_was_called);

  now += 59min + 30s;
  EXPECT_EQ(token(), "1");
  run_until(loop, [&] { return token() == "2"; });
}

TEST_F(AuthenticatorTest, WaitsForThePluginOnceTheTokenHasExpired) {
  start_with_plugin();
  EXPECT_EQ(token(), "1");
  now += 1h;
  EXPECT_EQ(token(), "2");
}

TEST_F(AuthenticatorTest, RunsThePluginAgainForARejectionOfItsLatestTokenOnly) {
  start_with_plugin();
  EXPECT_EQ(token(), "1");
  const SharedCredentials first = last;
  authenticator->rejected(first);
  EXPECT_EQ(token(), "2");
  authenticator->rejected(first);
  EXPECT_EQ(token(), "2");
}

TEST_F(AuthenticatorTest, ReportsAFailingPluginAndRestsBeforeTheNextTry) {
  start_with_plugin();
  folder.write("broken", "");
  const Instant began = instant_now();
  EXPECT_THAT(token(), testing::EndsWith("login: exited with status 1"));
  EXPECT_EQ(token(), "1");
  EXPECT_GE(instant_now() - began, 1s);
}

TEST_F(AuthenticatorTest, CanBeDestroyedWhileThePluginRuns) {
  config.user.exec = ExecPlugin{.command = folder.write_script("login", "touch started; sleep 600")};
  start();
  bool called = false;
  const auto ticket = authenticator->get([&](const auto&) { called = true; });
  run_until(loop, [&] { return std::filesystem::exists(folder.path() / "started"); });
  authenticator.reset();
  loop.stop();
  loop.run();
  EXPECT_FALSE(called);
}

}  // namespace
}  // namespace gpushare::kube

#include "kubeclient/transport/proxy.h"

#include <gmock/gmock.h>

namespace gpushare::kube {
namespace {

TEST(Proxy, IsBypassedAsKubectlWould) {
  const struct {
    const char* server;
    const char* no_proxy;
    bool bypassed;
  } cases[] = {
      {"api.corp.test", "", false},
      {"api.corp.test", "*", true},
      {"api.corp.test", "other, CORP.test", true},
      {"api.corp.test", "*.corp.test", true},
      {"corp.test", ".corp.test", false},
      {"evilcorp.test", "corp.test", false},
      {"api.test:6443", "api.test:6443", true},
      {"api.test", "api.test:6443", false},
      {"localhost:6443", "", true},
      {"127.3.2.1", "", true},
      {"[::1]:6443", "", true},
      {"10.96.0.1", "10.96.0.1", true},
      {"10.111.0.1", "10.96.0.0/12", true},
      {"10.112.0.1", "10.96.0.0/12", false},
      {"10.96.0.1", "::/0,10.96.0.0/x,0.1,,", false},
      {"[fd00::1]", "fd00::/8", true},
  };
  for (const auto& [server, no_proxy, bypassed] : cases) {
    EXPECT_EQ(bypasses_proxy(*parse_url(server), no_proxy), bypassed) << server << " with " << no_proxy;
  }
}

TEST(Proxy, UrlMeansWhatItDoesToKubectl) {
  EXPECT_EQ(*parse_proxy_url("me:pw@proxy.test:3128"), "http://me:pw@proxy.test:3128");
  EXPECT_EQ(*parse_proxy_url("socks5://proxy.test:1080"), "socks5h://proxy.test:1080");
}

}  // namespace
}  // namespace gpushare::kube

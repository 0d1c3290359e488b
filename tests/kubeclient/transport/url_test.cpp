#include "kubeclient/transport/url.h"

#include <gmock/gmock.h>

#include "tests/kubeclient/transport/support/results.h"

namespace gpushare::kube {
namespace {

TEST(Url, EscapesAllThatCouldEndASegmentOrAValue) {
  EXPECT_EQ(url_escape("a-b.c_~9"), "a-b.c_~9");
  EXPECT_EQ(url_escape(std::string("/?&=# +%\r\n\0\xc3", 12)), "%2F%3F%26%3D%23%20%2B%25%0D%0A%00%C3");
  EXPECT_EQ(url_escape({}), "");
}

TEST(Url, KeepsThePathPrefixAndDropsWhatMayBeSecret) {
  const std::pair<const char*, const char*> cases[] = {
      {"api.test:6443", "https://api.test:6443"},
      {"HTTP://api.test/", "http://api.test"},
      {"https://[fd00::1]:443/k8s/clusters/c-1/", "https://[fd00::1]:443/k8s/clusters/c-1"},
      {"https://me:secret@api.test/?key=secret", "https://api.test"},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(parse_url(text)->text(), want);
}

TEST(Url, RefusesWhatIsNotOne) {
  for (const char* text : {"", "https://a b", "https://a:port", "https://a\r\nX: y", "https://[::1"}) {
    EXPECT_THAT(problem_of(parse_url(text)), testing::StartsWith("not a URL")) << text;
  }
}

}  // namespace
}  // namespace gpushare::kube

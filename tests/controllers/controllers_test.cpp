#include <gtest/gtest.h>

#include "tests/controllers/workshop.h"

namespace gpushare::test {
namespace {

TEST(Controllers, ThatAreOffAreWokenByNothing) {
  Workshop shop({}, {});
  shop.run();
  const NodeBuilder gpu_node = node().serves({{}});
  for (const kube::Object& each : Objects{gpu_node, gpu_node.cordoned(), pod("waiting").share(4),
                                          pod("running").share(4).on_cards("node", {0})}) {
    shop.change(each);
    EXPECT_TRUE(shop.controllers_rest()) << kube::meta_of(each).name;
  }
  shop.remove(gpu_node);
  EXPECT_TRUE(shop.controllers_rest());
}

}  // namespace
}  // namespace gpushare::test

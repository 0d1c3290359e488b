#include "agent/core/grant.h"

#include "tests/agent/scenes.h"

namespace gpushare::agent {
namespace {

using namespace test;

Grant grant_by(const Delivery& delivery, const NodeBuilder& on = node()) {
  const Admit admitted{*pod().share(1).sidecar(share_of(2)).build(), cards_of({16, 44})[1]};
  return make_grant(admitted, 2, 5, *on.build(), delivery);
}

TEST(Grant, HasTheCardAndAliyunsVariables) {
  const Grant grant = grant_by({.device_folder = "/host"});
  EXPECT_EQ(grant.variables, (std::map<std::string, std::string>{{"NVIDIA_VISIBLE_DEVICES", "GPU-1"},
                                                                 {"ALIYUN_COM_GPU_MEM_IDX", "1"},
                                                                 {"ALIYUN_COM_GPU_MEM_DEV", "44"},
                                                                 {"ALIYUN_COM_GPU_MEM_POD", "3"},
                                                                 {"ALIYUN_COM_GPU_MEM_CONTAINER", "2"}}));
  EXPECT_THAT(grant.device_nodes, testing::IsSupersetOf({PathPair{"/host/nvidia5", "/dev/nvidia5"},
                                                         PathPair{"/host/nvidiactl", "/dev/nvidiactl"}}));
  EXPECT_TRUE(grant.mounts.empty() && grant.cdi_devices.empty());
}

TEST(Grant, FollowsTheOperatorsChoices) {
  EXPECT_TRUE(grant_by({.device_folder = ""}).device_nodes.empty());
  EXPECT_EQ(grant_by({}, node().label("cgpu.disable.isolation", "true")).variables.at("CGPU_DISABLE"),
            "true");
  EXPECT_THAT(grant_by({.mode = Delivery::Mode::kVolumeMounts}).mounts,
              testing::ElementsAre(PathPair{"/dev/null", "/var/run/nvidia-container-devices/GPU-1"}));

  const Grant cdi = grant_by({.mode = Delivery::Mode::kCdi, .cdi_kind = "example.com/gpu"});
  EXPECT_THAT(cdi.cdi_devices, testing::ElementsAre("example.com/gpu=GPU-1"));
  EXPECT_EQ(cdi.variables.at("NVIDIA_VISIBLE_DEVICES"), "void");
}

}  // namespace
}  // namespace gpushare::agent

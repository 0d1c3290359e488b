#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "agent/nvml/session.h"

namespace gpushare::nvml {
namespace {

class StandInNvml : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(faults_.data()), nullptr);
    setenv("FAKE_NVML_FAULTS", faults_.c_str(), 1);
    setenv("FAKE_NVML_GPUS", "15360,46068", 1);
  }
  void TearDown() override { std::filesystem::remove_all(faults_); }

  void set_fault(const std::string& name, int number = 0) const {
    std::ofstream(faults_ + "/" + name) << number;
  }

  static std::string failure_to_open(const std::string& file) {
    const auto session = Session::open(file);
    return session ? "" : session.error().message;
  }

 private:
  std::string faults_ = testing::TempDir() + "nvml-XXXXXX";
};

TEST_F(StandInNvml, ASurveyReadsEachCard) {
  const Survey survey = (*Session::open(FAKE_NVML))->survey();
  ASSERT_EQ(survey.gpus.size(), 2);
  EXPECT_EQ(survey.gpus[0].total, MiB(15360));
  EXPECT_EQ(survey.gpus[1], (agent::Gpu{.index = 1,
                                        .uuid = "GPU-00000000-0000-4000-8000-000000000001",
                                        .model = "Stand-in 44 GiB",
                                        .total = MiB(46068),
                                        .kept_by_driver = MiB(444),
                                        .minor = 0}));
  EXPECT_EQ(survey.trouble, "");
}

TEST_F(StandInNvml, ALostCardCostsOnlyItself) {
  set_fault("lost-0");
  set_fault("mig-1");
  const Survey survey = (*Session::open(FAKE_NVML))->survey();
  EXPECT_THAT(survey.gpus, testing::ElementsAre(testing::Field(&agent::Gpu::mig, true)));
  EXPECT_EQ(survey.trouble, "card 0: NVML cannot identify it: GPU is lost");
}

TEST_F(StandInNvml, AnXidNamesItsCardEvenOnceThatIsLost) {
  const std::unique_ptr<Session> session = *Session::open(FAKE_NVML);
  const Survey survey = session->survey();
  EXPECT_FALSE(*session->next_xid({}));
  set_fault("lost-1");
  set_fault("xid-1", 79);
  const agent::Xid xid = session->next_xid({})->value_or(agent::Xid{});
  EXPECT_EQ(xid.uuid, survey.gpus.at(1).uuid);
  EXPECT_EQ(xid.number, 79);
}

TEST_F(StandInNvml, EachWayOfHavingNoCardsIsNamed) {
  EXPECT_THAT(failure_to_open("/no/such/library.so"), testing::HasSubstr("needs NVIDIA's driver"));
  EXPECT_THAT(failure_to_open("libm.so.6"), testing::StartsWith("libm.so.6 has no nvmlInit_v2"));

  setenv("FAKE_NVML_GPUS", "", 1);
  EXPECT_EQ((*Session::open(FAKE_NVML))->survey().trouble, "NVIDIA's driver finds no card on this node");
  set_fault("init", 9);
  EXPECT_EQ(failure_to_open(FAKE_NVML), "NVIDIA's driver is not loaded on this node");
  set_fault("init", 18);
  EXPECT_THAT(failure_to_open(FAKE_NVML), testing::HasSubstr("driver and its library do not match"));
}

}  // namespace
}  // namespace gpushare::nvml

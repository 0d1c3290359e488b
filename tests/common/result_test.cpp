#include "common/result.h"

#include <gtest/gtest.h>

#include <memory>

namespace gpushare {
namespace {

TEST(Result, CarriesAValueOrAnErrorWithItsContext) {
  Result<std::unique_ptr<int>> value = std::make_unique<int>(7);
  const std::unique_ptr<int> taken = *std::move(value);
  EXPECT_EQ(*taken, 7);

  const Result<> failure = fail("card {} is full", 3).within("node-a");
  ASSERT_FALSE(failure);
  EXPECT_EQ(failure.error().message, "node-a: card 3 is full");
}

TEST(ResultDeathTest, AbortsWhenAFailureIsTakenForAValue) {
  const Result<int> failure = fail("none");
  EXPECT_DEATH(static_cast<void>(*failure), "internal error: value_ does not hold");
}

}  // namespace
}  // namespace gpushare

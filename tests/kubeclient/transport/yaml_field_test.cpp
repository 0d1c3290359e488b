#include "kubeclient/transport/yaml_field.h"

#include <gtest/gtest.h>

namespace gpushare::kube {
namespace {

// All of the document, or the problem met on the way.
std::string read_as_json(const std::string& yaml) {
  const Result<std::vector<YamlField>> documents = YamlField::parse_documents(yaml, "file");
  if (!documents) return documents.error().message;
  const json::Text whole = documents->front().json();
  return documents->front().problem().value_or(Error{whole.str()}).message;
}

std::string in_lists(int levels) { return std::string(levels, '[') + "1" + std::string(levels, ']'); }

TEST(YamlField, ReadsDownTo64Levels) {
  EXPECT_EQ(read_as_json(in_lists(64)), in_lists(64));
  EXPECT_EQ(read_as_json(in_lists(65)), "file:1: nested too deeply: over 64 levels");
}

TEST(YamlField, AllowsAThousandOpenBrackets) {
  const std::string brackets(1000, '[');
  EXPECT_EQ(read_as_json("1 # " + brackets), "1");
  EXPECT_EQ(read_as_json("1 # {" + brackets), "file: nested too deeply: over 1000 brackets are open at once");
}

TEST(YamlField, AliasesMayRepeatAValueOnlySoOften) {
  const auto repeated = [](int times) {
    std::string yaml = "[&a " + std::string(160'000, 'x');
    while (times-- > 0) yaml += ", *a";
    return yaml + "]";
  };
  EXPECT_TRUE(read_as_json(repeated(35)).starts_with("[\"x"));
  EXPECT_EQ(read_as_json(repeated(38)), "file:1: repeated too often through aliases");
}

TEST(YamlField, AMergedKeyYieldsToOneThatIsWrittenOrMergedEarlier) {
  EXPECT_EQ(read_as_json("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 3}"), R"({"a":3,"b":1,"c":2})");
}

}  // namespace
}  // namespace gpushare::kube

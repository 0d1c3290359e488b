#include "kubeclient/api/selector.h"

#include <gtest/gtest.h>

#include "kubeclient/api/decode_parts.h"

namespace gpushare::kube {
namespace {

ObjectMeta labelled_node() { return {.name = "n1", .labels = {{"zone", "a"}, {"cores", "8"}, {"spot", ""}}}; }

TEST(LabelSelector, MatchesAsKubernetesDoes) {
  const std::pair<const char*, bool> cases[] = {
      {R"(null)", false},
      {R"({})", true},
      {R"({"matchLabels": {"zone": "a", "spot": ""}})", true},
      {R"({"matchLabels": {"zone": "a", "cores": "9"}})", false},
      {R"({"matchLabels": {"gpu": ""}})", false},
      {R"({"matchLabels": {"zone": "a"}, "matchExpressions": [{"key": "gpu", "operator": "Exists"}]})",
       false},
  };
  json::Parser parser;
  for (const auto& [text, want] : cases) {
    const std::optional<LabelSelector> selector = decode_label_selector(*parser.parse(text));
    EXPECT_EQ(selector && selector->matches(labelled_node().labels), want) << text;
  }
}

bool selects_labelled_node(const std::string& terms) {
  json::Parser parser;
  const auto selector = decode_node_selector(*parser.parse(R"({"nodeSelectorTerms": [)" + terms + "]}"));
  return selector && selector->matches(labelled_node());
}

TEST(NodeSelector, KnowsEachOperator) {
  const struct {
    const char* key;
    const char* op;
    const char* values;
    bool want;
  } cases[] = {
      {"zone", "In", R"("b", "a")", true},
      {"zone", "In", R"("b")", false},
      {"gpu", "In", R"("")", false},
      {"zone", "NotIn", R"("b")", true},
      {"zone", "NotIn", R"("a")", false},
      {"gpu", "NotIn", R"("a")", true},
      {"spot", "Exists", "", true},
      {"gpu", "Exists", "", false},
      {"gpu", "DoesNotExist", "", true},
      {"spot", "DoesNotExist", "", false},
      {"cores", "Gt", R"("7")", true},
      {"cores", "Gt", R"("8")", false},
      {"cores", "Lt", R"("10")", true},
      {"cores", "Lt", R"("8")", false},
      {"zone", "Lt", R"("8")", false},
      {"gpu", "Lt", R"("8")", false},
      // Malformed.
      {"zone", "NotIn", "", false},
      {"zone", "Exists", R"("a")", false},
      {"gpu", "DoesNotExist", R"("a")", false},
      {"cores", "Gt", R"("1", "2")", false},
      {"cores", "Gt", R"("1.5")", false},
      {"zone", "Like", R"("a")", false},
  };
  for (const auto& [key, op, values, want] : cases) {
    const std::string term = fmt::format(
        R"({{"matchExpressions": [{{"key": "{}", "operator": "{}", "values": [{}]}}]}})", key, op, values);
    EXPECT_EQ(selects_labelled_node(term), want) << term;
  }
}

TEST(NodeSelector, TakesAnyTermThatHoldsInFull) {
  const std::string holds = R"("matchExpressions": [{"key": "zone", "operator": "Exists"}])";
  const std::string malformed = R"("matchExpressions": [{"key": "zone", "operator": "In"}])";
  const std::string named =
      R"("matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}])";
  const std::string shunned =
      R"("matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["n1"]}])";
  const std::pair<std::string, bool> cases[] = {
      {"", false},
      {"{}", false},
      {"{}, {" + holds + "}", true},
      {"{" + malformed + "}, {" + holds + "}", true},
      {"{" + named + "}", true},
      {"{" + named + "," + holds + "}", true},
      {"{" + shunned + "," + holds + "}", false},
      {R"({"matchFields": [{"key": "metadata.uid", "operator": "In", "values": ["n1"]}]})", false},
  };
  for (const auto& [terms, want] : cases) EXPECT_EQ(selects_labelled_node(terms), want) << terms;
}

}  // namespace
}  // namespace gpushare::kube

#include "common/program/flags.h"

#include <gtest/gtest.h>

#include "common/program/version.h"
#include "common/text.h"

namespace gpushare {
namespace {

// The values of a program's flags after this command line, or what it printed, or its error.
std::string after_parsing(std::vector<const char*> words) {
  std::string file;
  std::vector<std::string> names = {"default"};
  int limit = 5;
  std::string policy = "pack";
  Flags flags("demo", "Shows flags.");
  flags.text("file", "FILE", file, "what to read");
  flags.repeatable("name", "NAME", names, "whom to serve");
  flags.number("limit", "N", limit, {1, 9}, "how many");
  flags.choice("policy", {"pack", "spread"}, policy, "how to choose");

  words.insert(words.begin(), "demo");
  testing::internal::CaptureStdout();
  const Result<Flags::Outcome> parsed = flags.parse(static_cast<int>(words.size()), words.data());
  std::string printed = testing::internal::GetCapturedStdout();
  if (!parsed) return parsed.error().message;
  if (*parsed == Flags::Outcome::kAnswered) return printed;
  return fmt::format("{}|{}|{}|{}", file, join(names, ","), limit, policy);
}

TEST(Flags, SetTheirVariablesOrSayWhatIsWrong) {
  const std::pair<std::vector<const char*>, const char*> cases[] = {
      {{}, "|default|5|pack"},
      {{"--file", "a b", "--limit=9", "--policy", "spread"}, "a b|default|9|spread"},
      {{"--name", "a", "--name=b"}, "|a,b|5|pack"},
      {{"--limit", "10"}, R"(--limit takes a whole number from 1 to 9, not "10" (see --help))"},
      {{"--limit", "0"}, R"(--limit takes a whole number from 1 to 9, not "0" (see --help))"},
      {{"--limit", "2.5"}, R"(--limit takes a whole number from 1 to 9, not "2.5" (see --help))"},
      {{"--policy", "Pack"}, R"(--policy takes one of pack, spread, not "Pack" (see --help))"},
      {{"--pol", "pack"}, "unrecognised option '--pol' (see --help)"},
      {{"--file"}, "the required argument for option '--file' is missing (see --help)"},
      {{"--file=a", "--file=b"}, "option '--file' cannot be specified more than once (see --help)"},
      {{"--name", "a", "b"}, R"(unexpected argument "b" (see --help))"},
  };
  for (const auto& [words, want] : cases) EXPECT_EQ(after_parsing(words), want);
}

TEST(Flags, AnswerHelpAndVersionWhateverElseIsGiven) {
  EXPECT_EQ(after_parsing({"--limit=0", "--version"}), fmt::format("demo {}\n", version()));
  const std::string help = after_parsing({"--limit=0", "-h"});
  for (const char* part : {"Shows flags.", "Usage: demo", "--limit N (=5)", "pack|spread", "whom to serve"}) {
    EXPECT_NE(help.find(part), std::string::npos) << part << " is not in " << help;
  }
}

TEST(Flags, ARefusalToStartIsOneLine) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(refuse_to_start("demo", {"bad\nname"}, kExitBadFlag), 2);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "demo: bad\\x0aname\n");
}

}  // namespace
}  // namespace gpushare

#include "kubeclient/transport/process.h"

#include <gmock/gmock.h>

#include "tests/kubeclient/transport/support/results.h"
#include "tests/support/folder.h"

namespace gpushare::kube {
namespace {

using namespace std::chrono_literals;

Result<std::string> run_shell(const std::string& commands, Duration timeout = 30s, bool abandoned = false) {
  return run_command({.program = "/bin/sh", .args = {"-c", commands}, .timeout = timeout}, abandoned);
}

TEST(Process, GetsItsArgumentsAsTheyAreAndItsEnvironmentOnTop) {
  const Command command{.program = "/bin/sh",
                        .args = {"-c", R"(printf '%s|' "$0" "$HOME" "${PATH:+inherited}"; cat)", "a b; $(c)"},
                        .env = {{"HOME", "first"}, {"HOME", "last"}},
                        .timeout = 30s};
  EXPECT_EQ(*run_command(command, false), "a b; $(c)|last|inherited|");
}

TEST(Process, NamesHowItFailed) {
  EXPECT_EQ(problem_of(run_shell("echo secret; exit 3")), "exited with status 3");
  EXPECT_EQ(problem_of(run_shell("kill -9 $$")), "was killed by signal 9");
  EXPECT_EQ(problem_of(run_shell("yes")), "printed over 4 MiB");
  EXPECT_EQ(problem_of(run_shell("sleep 600", 50ms)), "did not finish within 0.05 s");
  EXPECT_EQ(problem_of(run_shell("exec >&-; sleep 600", 50ms)), "did not finish within 0.05 s");
  EXPECT_FALSE(run_shell("sleep 600", 1h, true));
  EXPECT_EQ(problem_of(run_command({.program = "/no/such/program"}, false)),
            "cannot be started: No such file or directory");
}

TEST(Process, IsDoneWhenItExitsThoughItsChildHoldsTheOutput) {
  // The child lives until the folder goes.
  const test::Folder folder;
  const std::string script =
      folder.write_script("run", "while [ -e run ]; do sleep 0.1; done 2>&- & echo done");
  EXPECT_EQ(*run_command({.program = script, .timeout = 30s}, false), "done\n");
}

TEST(Process, IsFoundOnlyIfExecutable) {
  const test::Folder folder;
  EXPECT_THAT(find_program("sh"), testing::Optional(testing::EndsWith("/sh")));
  EXPECT_FALSE(find_program("no-such-program"));
  EXPECT_FALSE(find_program(folder.write("plain", "")));
  EXPECT_FALSE(find_program(folder.path()));
}

}  // namespace
}  // namespace gpushare::kube

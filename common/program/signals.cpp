#include "common/program/signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "common/check.h"

namespace gpushare {
namespace {

std::array<int, 2> termination_pipe{-1, -1};

void on_termination(int /*signal*/) {
  const int saved_errno = errno;
  [[maybe_unused]] const auto written = write(termination_pipe[1], "", 1);
  errno = saved_errno;
}

}  // namespace

int catch_termination() {
  GPUSHARE_CHECK(termination_pipe[0] < 0);
  const int piped = pipe(termination_pipe.data());
  GPUSHARE_CHECK(piped == 0);
  for (const int end : termination_pipe) fcntl(end, F_SETFD, FD_CLOEXEC);

  struct sigaction action {};
  action.sa_handler = on_termination;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return termination_pipe[0];
}

}  // namespace gpushare

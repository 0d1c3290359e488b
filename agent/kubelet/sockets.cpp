#include "agent/kubelet/sockets.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

namespace gpushare::agent {

std::string plugin_path(std::string_view socket) { return fmt::format("{}/{}", kPluginFolder, socket); }

bool listens(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  // EAGAIN is a listener whose queue is full.
  const bool accepted =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 || errno == EAGAIN;
  close(probe);
  return accepted;
}

}  // namespace gpushare::agent

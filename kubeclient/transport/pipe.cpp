#include "kubeclient/transport/pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace gpushare::kube {

// pipe2() would do this in one step, but macOS lacks it.
Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  read_end_ = ends[0];
  write_end_ = ends[1];
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  ::fcntl(read_end_, F_SETFL, O_NONBLOCK);
}

Pipe::~Pipe() {
  close_write_end();
  ::close(read_end_);
}

void Pipe::write_byte() const {
  while (::write(write_end_, "!", 1) < 0 && errno == EINTR) {
  }
}

void Pipe::close_write_end() {
  if (write_end_ >= 0) ::close(std::exchange(write_end_, -1));
}

bool Pipe::read_into(std::string& text) const {
  std::array<char, 4096> buffer;
  const ssize_t size = ::read(read_end_, buffer.data(), buffer.size());
  if (size < 0) return errno == EAGAIN || errno == EINTR;
  text.append(buffer.data(), size);
  return size > 0;
}

}  // namespace gpushare::kube

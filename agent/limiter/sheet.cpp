#include "agent/limiter/sheet.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "agent/limiter/glibc.h"
#include "agent/limiter/warn.h"

namespace gpushare::limiter {
namespace {

using FileLock = struct flock;

FileLock lock_on(int seat) { return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = seat, .l_len = 1}; }

bool make_blank(Sheet& sheet) {
  std::memset(&sheet, 0, sizeof sheet);
  pthread_mutexattr_t attributes{};
  errno = PTHREAD(pthread_mutexattr_init, &attributes);
  if (errno != 0) return false;
  PTHREAD(pthread_mutexattr_setpshared, &attributes, PTHREAD_PROCESS_SHARED);
  PTHREAD(pthread_mutexattr_setrobust, &attributes, PTHREAD_MUTEX_ROBUST);
  return pthread_mutex_init(&sheet.mutex, &attributes) == 0;
}

Sheet* map_sheet(int file) {
  if (lseek(file, 0, SEEK_END) != sizeof(Sheet)) {
    errno = EINVAL;
    return nullptr;
  }
  void* const memory = mmap(nullptr, sizeof(Sheet), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Sheet*>(memory);
}

// The file gets its name only when it is complete, so nobody ever waits for a creator that may have died.
// Its space is taken at once: on a full disk, a write to a sparse mapping would kill the program.
bool create_sheet(const char* path) {
  char draft[] = "/dev/shm/.gpushare-XXXXXX";
  const int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) return false;
  errno = posix_fallocate(file, 0, sizeof(Sheet));
  Sheet* const sheet = errno == 0 && fchmod(file, 0666) == 0 ? map_sheet(file) : nullptr;
  const bool is_ready = sheet != nullptr && make_blank(*sheet);
  if (sheet != nullptr) munmap(sheet, sizeof(Sheet));
  close(file);
  const bool exists = is_ready && (link(draft, path) == 0 || errno == EEXIST);
  unlink(draft);
  return exists;
}

}  // namespace

// /dev/shm is the one folder that any user can write to under a read-only root. The whole pod sees it.
SharedSheet::SharedSheet(const char* container) {
  if (*container != '\0') {
    char path[128];
    std::snprintf(path, sizeof path, "/dev/shm/gpushare-%s", container);
    if (attach(path) || (errno == ENOENT && create_sheet(path) && attach(path))) return;
    GPUSHARE_WARN("the limit holds for each process alone, because of %s: %s", path, std::strerror(errno));
  }
  make_blank(own_);
}

bool SharedSheet::lock_seat(int seat) const {
  FileLock lock = lock_on(seat);
  return file_ < 0 || fcntl(file_, F_SETLK, &lock) == 0;
}

// When in doubt, the seat's memory is still in use.
bool SharedSheet::is_locked_by_another(int seat) const {
  FileLock lock = lock_on(seat);
  return fcntl(file_, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

// The file stays open for good: to close any descriptor of it is to drop the process's lock.
bool SharedSheet::attach(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return false;
  Sheet* const sheet = map_sheet(file);
  if (sheet == nullptr) {
    close(file);
    return false;
  }
  sheet_ = sheet;
  file_ = file;
  return true;
}

}  // namespace gpushare::limiter

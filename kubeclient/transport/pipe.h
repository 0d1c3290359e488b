#pragma once

#include <string>

namespace gpushare::kube {

// An operating-system pipe. Reading never blocks, and child processes inherit neither end.
class Pipe {
 public:
  // Throws std::system_error when the process is out of descriptors.
  Pipe();
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  [[nodiscard]] int read_end() const { return read_end_; }
  [[nodiscard]] int write_end() const { return write_end_; }

  void write_byte() const;
  void close_write_end();

  // Appends some of what is waiting. False once every writer has gone and all has been read.
  bool read_into(std::string& text) const;

 private:
  int read_end_ = -1;
  int write_end_ = -1;
};

}  // namespace gpushare::kube

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/result.h"

namespace gpushare {

inline constexpr int kExitBadFlag = 2;

// A program's command line. Each flag is tied to a variable, whose present value is its default.
// --help and --version come with it.
class Flags {
 public:
  struct Bounds {
    int least;
    int most;
  };
  enum class Outcome { kRun, kAnswered };

  Flags(std::string program, std::string summary);
  ~Flags();

  void text(const char* name, const char* placeholder, std::string& value, const std::string& help);
  void repeatable(const char* name, const char* placeholder, std::vector<std::string>& values,
                  const std::string& help);
  void number(const char* name, const char* placeholder, int& value, Bounds bounds, const std::string& help);
  void choice(const char* name, std::vector<std::string> choices, std::string& value,
              const std::string& help);
  void toggle(const char* name, bool& value, const std::string& help);
  // Takes the arguments that are no flags, which are otherwise refused. `usage` stands for them in the help.
  void arguments(std::string usage, std::vector<std::string>& values);

  // kAnswered: the help or the version was asked for, and has been printed.
  Result<Outcome> parse(int argc, const char* const* argv);

 private:
  struct Description;
  std::unique_ptr<Description> description_;
};

// Prints why the program cannot start, on one line, and returns `exit_code`.
int refuse_to_start(std::string_view program, const Error& error, int exit_code = 1);

}  // namespace gpushare

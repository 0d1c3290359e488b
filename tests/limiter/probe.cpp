// Calls the driver as its standard input says, by one of the ways in.
//
//   cuda-probe linked|dlsym|cuGetProcAddress|cuGetProcAddress_v2
//
// A line is a call, such as `cuMemAlloc_v2 [0] 4096`. An argument is a number, [numbers,with,commas] for a
// pointer to those 64-bit words, or _ for the first word that the last call left. SYMBOL@VERSION names the
// version of CUDA to ask for. The answer is a line of the code and the words as the call left them.
//
//   race N TIMES CALL   N threads at once repeat the call on device 0; the answer is how often it succeeded
//   churn               allocates and frees for ever, in a thread
//   fork                the child takes the lines up to `exit`

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <future>
#include <iostream>
#include <latch>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

using Word = std::uint64_t;
// All the functions take at most five integers or pointers, which travel in the same registers.
using Function = unsigned (*)(Word, Word, Word, Word, Word);

std::string way;

void* load(const char* library, int scope = RTLD_LOCAL) {
  void* const handle = dlopen(library, RTLD_NOW | scope);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

// As the CUDA runtime does: it asks cuGetProcAddress for itself, and uses the answer from then on.
void* ask_for(const std::string& symbol, int version) {
  using Ask = unsigned (*)(const char*, void**, int, Word, unsigned*);
  const bool per_thread = symbol.ends_with("_ptsz");
  void* found = dlsym(load("libcuda.so.1"), way.c_str());
  reinterpret_cast<Ask>(found)("cuGetProcAddress", &found, way.ends_with("_v2") ? 12000 : 11030, 0, nullptr);
  const std::string name = symbol.substr(0, symbol.find('_'));
  reinterpret_cast<Ask>(found)(name.c_str(), &found, version, per_thread ? 2 : 0, nullptr);
  return found;
}

void* find(const std::string& symbol, int version) {
  if (way == "linked") {
    load("libnvidia-ml.so.1", RTLD_GLOBAL);
    void* const linked = dlsym(load("libcuda-linked.so"), "linked_function");
    return reinterpret_cast<void* (*)(const char*)>(linked)(symbol.c_str());
  }
  if (symbol.starts_with("nvml")) return dlsym(load("libnvidia-ml.so.1"), symbol.c_str());
  return way == "dlsym" ? dlsym(load("libcuda.so.1"), symbol.c_str()) : ask_for(symbol, version);
}

struct Call {
  explicit Call(const std::string& line, Word previous = 0) {
    std::istringstream text(line);
    std::string name;
    text >> name;
    const std::size_t at = name.find('@');
    const int version = at == name.npos ? 11030 : std::stoi(name.substr(at + 1));
    function = reinterpret_cast<Function>(find(name.substr(0, at), version));
    if (function == nullptr) throw std::runtime_error("there is no " + name);

    words.reserve(line.size());  // They must not move.
    std::size_t count = 0;
    for (std::string argument; text >> argument;) arguments.at(count++) = parse(argument, previous);
  }

  Word parse(const std::string& argument, Word previous) {
    if (!argument.starts_with('[')) return argument == "_" ? previous : std::stoull(argument);
    const Word* const first = words.data() + words.size();
    std::istringstream list(argument);
    for (Word word = 0; list.ignore() >> word;) words.push_back(word);
    return reinterpret_cast<Word>(first);
  }

  unsigned make() const { return std::apply(function, arguments); }

  Function function = nullptr;
  std::array<Word, 5> arguments{};
  std::vector<Word> words;
};

void enter_context() {
  Call retain("cuDevicePrimaryCtxRetain [0] 0");
  retain.make();
  Call("cuCtxSetCurrent _", retain.words[0]).make();
}

int race(std::istringstream request) {
  int racers = 0;
  int times = 0;
  std::string line;
  std::getline(request >> racers >> times, line);
  std::atomic<int> successes = 0;
  std::latch start(racers);
  std::vector<std::jthread> threads(racers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      enter_context();
      Call call(line);
      start.arrive_and_wait();
      for (int time = 0; time < times && call.make() == 0; ++time) ++successes;
    });
  }
  threads.clear();
  return successes;
}

// Returns when the thread has begun.
void churn() {
  std::promise<void> begun;
  const std::future<void> beginning = begun.get_future();
  std::thread([begun = std::move(begun)]() mutable {
    enter_context();
    Call allocate("cuMemAlloc_v2 [0] 512");
    const Call release("cuMemFree_v2 0");
    begun.set_value();
    while (true) {
      if (allocate.make() == 0) release.function(allocate.words[0], 0, 0, 0, 0);
    }
  }).detach();
  beginning.wait();
}

void serve() {
  Word previous = 0;
  for (std::string line; std::getline(std::cin, line) && line != "exit"; std::cout << std::endl) {
    if (line == "fork") {
      if (const pid_t child = fork(); child != 0) waitpid(child, nullptr, 0);
    } else if (line == "churn") {
      churn();
    } else if (line.starts_with("race ")) {
      std::cout << race(std::istringstream(line.substr(5)));
    } else {
      Call call(line, previous);
      std::cout << call.make();
      for (const Word word : call.words) std::cout << ' ' << word;
      if (!call.words.empty()) previous = call.words[0];
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  way = argc == 2 ? argv[1] : "linked";
  serve();
  _exit(0);  // A thread may still be churning.
}

// Calls the driver as its standard input says, by one of the ways in.
//
//   cuda-probe linked|dlsym|cuGetProcAddress|cuGetProcAddress_v2
//
// A line is a call, such as `cuMemAlloc_v2 [0] 4096`. An argument is a number, [numbers,with,commas] for a
// pointer to those 64-bit words, or _ for the first word that the last call left. SYMBOL@VERSION names the
// version of CUDA to ask for. The answer is a line of the code and the words as the call left them.
//
//   race N CALL   N threads make the call at once, on device 0; the answer is the number of successes
//   churn         allocates and frees for ever, in a thread
//   fork          the child takes the lines up to `exit`

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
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

struct Answer {
  unsigned code;
  std::vector<Word> words;
};

Answer call(const std::string& line, Word previous = 0) {
  std::istringstream text(line);
  std::string name;
  text >> name;
  const std::size_t at = name.find('@');
  void* const function = find(name.substr(0, at), at == name.npos ? 11030 : std::stoi(name.substr(at + 1)));
  if (function == nullptr) throw std::runtime_error("there is no " + name);

  std::array<Word, 5> arguments{};
  std::vector<Word> words;
  words.reserve(line.size());  // They must not move.
  std::size_t count = 0;
  for (std::string argument; text >> argument; ++count) {
    if (argument.starts_with('[')) {
      arguments.at(count) = reinterpret_cast<Word>(words.data() + words.size());
      std::istringstream list(argument);
      for (Word word = 0; list.ignore() >> word;) words.push_back(word);
    } else {
      arguments.at(count) = argument == "_" ? previous : std::stoull(argument);
    }
  }
  const unsigned code = std::apply(reinterpret_cast<Function>(function), arguments);
  return {code, std::move(words)};
}

void enter_context() { call("cuCtxSetCurrent _", call("cuDevicePrimaryCtxRetain [0] 0").words[0]); }

int race(std::istringstream request) {
  int racers = 0;
  std::string line;
  std::getline(request >> racers, line);
  std::atomic<int> successes = 0;
  std::latch start(racers);
  std::vector<std::jthread> threads(racers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      enter_context();
      start.arrive_and_wait();
      if (call(line).code == 0) ++successes;
    });
  }
  threads.clear();
  return successes;
}

void churn() {
  enter_context();
  const auto allocate = reinterpret_cast<Function>(find("cuMemAlloc_v2", 11030));
  const auto release = reinterpret_cast<Function>(find("cuMemFree_v2", 11030));
  std::thread([=, context = call("cuDevicePrimaryCtxRetain [0] 0").words[0]] {
    call("cuCtxSetCurrent _", context);
    for (Word address = 0;; release(address, 0, 0, 0, 0))
      allocate(reinterpret_cast<Word>(&address), 512, 0, 0, 0);
  }).detach();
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
      const Answer answer = call(line, previous);
      std::cout << answer.code;
      for (const Word word : answer.words) std::cout << ' ' << word;
      if (!answer.words.empty()) previous = answer.words[0];
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  way = argc == 2 ? argv[1] : "linked";
  serve();
  _exit(0);  // A thread may still be churning.
}

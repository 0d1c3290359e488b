// Posts prepared requests at as little cost as it can: plain-client CONNECTIONS SERVER CA TOKEN REQUESTS
// The last three are files. Each line of REQUESTS is a path, a space and a JSON body.
//
// Each connection has a thread that blocks, over HTTP/1.1. `curl --parallel` takes over twice the CPU time,
// which on a small machine is taken from the very API server whose limit is to be measured.

#include <curl/curl.h>

#include <atomic>
#include <future>
#include <iostream>
#include <memory>
#include <span>
#include <vector>

#include "common/file.h"
#include "common/text.h"

namespace gpushare {
namespace {

constexpr std::size_t kMostFileBytes = std::size_t{1} << 30;

class Connection {
 public:
  Connection(std::string server, const std::string& ca_file, const std::string& token)
      : server_(std::move(server)) {
    curl_slist_append(headers_.get(), ("Authorization: Bearer " + token).c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_CAINFO, ca_file.c_str());
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_WRITEFUNCTION, discard);
  }

  Result<> open() { return perform("/version"); }

  Result<> post(std::string_view path, std::string_view body) {
    set(CURLOPT_POSTFIELDS, body.data());
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
    return perform(path);
  }

 private:
  static std::size_t discard(char* /*bytes*/, std::size_t size, std::size_t count, void* /*context*/) {
    return size * count;
  }

  void set(CURLoption option, auto value) { curl_easy_setopt(handle_.get(), option, value); }

  Result<> perform(std::string_view path) {
    set(CURLOPT_URL, (server_ + std::string(path)).c_str());
    const CURLcode code = curl_easy_perform(handle_.get());
    if (code == CURLE_OK) return {};
    long status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return fail("{}: {} (status {})", path, curl_easy_strerror(code), status);
  }

  std::string server_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

Result<> post_all(std::span<Connection> connections, std::span<const std::string_view> lines) {
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](Connection& connection) -> Result<> {
    for (std::size_t next = taken++; next < lines.size(); next = taken++) {
      const std::string_view line = lines[next];
      const std::size_t space = line.find(' ');
      if (Result<> posted = connection.post(line.substr(0, space), line.substr(space + 1)); !posted)
        return posted;
    }
    return {};
  };
  std::vector<std::future<Result<>>> workers;
  for (Connection& each : connections)
    workers.push_back(std::async(std::launch::async, work, std::ref(each)));
  for (auto& worker : workers) {
    if (Result<> worked = worker.get(); !worked) return worked;
  }
  return {};
}

Result<> run(const std::vector<std::string>& arguments) {
  const std::int64_t count = arguments.size() == 5 ? parse_integer(arguments[0]).value_or(0) : 0;
  if (count < 1) return fail("usage: plain-client CONNECTIONS SERVER CA TOKEN REQUESTS");
  const Result<std::string> token = read_file(arguments[3], kMostFileBytes);
  if (!token) return token.error();
  const Result<std::string> requests = read_file(arguments[4], kMostFileBytes);
  if (!requests) return requests.error();

  // All handshakes come before the first write, from which the time is counted.
  std::vector<Connection> connections;
  while (std::ssize(connections) < count) {
    if (Result<> opened = connections.emplace_back(arguments[1], arguments[2], *token).open(); !opened)
      return opened;
  }
  return post_all(connections, split(*requests, "\n"));
}

}  // namespace
}  // namespace gpushare

int main(int argc, char** argv) {
  const gpushare::Result<> ran = gpushare::run({argv + 1, argv + argc});
  if (!ran) std::cerr << ran.error().message << '\n';
  return ran ? 0 : 1;
}

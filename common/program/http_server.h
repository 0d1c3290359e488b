#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

struct mg_context;
struct mg_connection;

namespace gpushare {

struct ListenAddress {
  std::string host;  // An IPv4 address.
  int port = 0;      // 0 lets the system choose.
};

// HOST:PORT, where HOST is an IPv4 address, "localhost", or empty for every interface.
Result<ListenAddress> parse_listen_address(std::string_view text);

// Valid while its handler runs. A header that was not sent is empty.
struct HttpRequest {
  std::string_view peer;  // An IPv4 address.
  std::string_view host;
  std::string_view if_none_match;
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
};

// Any function that makes a reply, from the request or without it.
class HttpHandler {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  HttpHandler(std::invocable<const HttpRequest&> auto answer) : answer_(std::move(answer)) {}
  HttpHandler(std::invocable auto answer)
      : answer_([answer = std::move(answer)](const HttpRequest&) { return answer(); }) {}
  // NOLINTEND(google-explicit-constructor)

  HttpReply answer(const HttpRequest& request) const { return answer_(request); }

 private:
  std::function<HttpReply(const HttpRequest&)> answer_;
};

inline constexpr std::string_view kPrometheusText = "text/plain; version=0.0.4; charset=utf-8";

// Answers GET and HEAD on fixed paths until it is destroyed. Handlers run on the server's own threads.
class HttpServer {
 public:
  using Routes = std::map<std::string, HttpHandler, std::less<>>;

  static Result<std::unique_ptr<HttpServer>> start(const ListenAddress& address, Routes routes);

  HttpServer(std::string host, Routes routes) : host_(std::move(host)), routes_(std::move(routes)) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const;

 private:
  static int serve(mg_connection* connection);
  HttpReply route(std::string_view method, std::string_view path, const HttpRequest& request) const;

  std::string host_;
  Routes routes_;
  mg_context* context_ = nullptr;
};

}  // namespace gpushare

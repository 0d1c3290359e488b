#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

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

struct HttpReply {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

inline constexpr std::string_view kPrometheusText = "text/plain; version=0.0.4; charset=utf-8";

// Answers GET and HEAD on fixed paths until it is destroyed. Handlers run on the server's own threads.
class HttpServer {
 public:
  using Routes = std::map<std::string, std::function<HttpReply()>, std::less<>>;

  static Result<std::unique_ptr<HttpServer>> start(const ListenAddress& address, Routes routes);

  HttpServer(std::string host, Routes routes) : host_(std::move(host)), routes_(std::move(routes)) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const;

 private:
  static int serve(mg_connection* connection);
  HttpReply route(std::string_view method, std::string_view path) const;

  std::string host_;
  Routes routes_;
  mg_context* context_ = nullptr;
};

}  // namespace gpushare

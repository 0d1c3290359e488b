#include "common/program/http_server.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <unistd.h>

#include <array>
#include <future>
#include <tuple>

#include "common/text.h"

namespace gpushare {
namespace {

// CivetWeb tells why it could not start only through its log, on the starting thread.
thread_local std::string first_complaint;

int note_complaint(const mg_connection* /*connection*/, const char* message) {
  if (first_complaint.empty()) first_complaint = message;
  return 1;
}

void knock(const ListenAddress& address) {
  sockaddr_in target{};
  target.sin_family = AF_INET;
  target.sin_port = htons(static_cast<std::uint16_t>(address.port));
  inet_pton(AF_INET, address.host == "0.0.0.0" ? "127.0.0.1" : address.host.c_str(), &target.sin_addr);
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  if (socket < 0) return;
  std::ignore = connect(socket, reinterpret_cast<const sockaddr*>(&target), sizeof target);
  close(socket);
}

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::int64_t port =
      colon == std::string_view::npos ? -1 : parse_integer(text.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > 65535) return fail("\"{}\" is not HOST:PORT, such as 127.0.0.1:9410 or :9410", text);

  std::string host(text.substr(0, colon));
  if (host.empty()) host = "0.0.0.0";
  if (host == "localhost") host = "127.0.0.1";
  if (in_addr ignored{}; inet_pton(AF_INET, host.c_str(), &ignored) != 1) {
    return fail("\"{}\" is not an IPv4 address", host);
  }
  return ListenAddress{host, static_cast<int>(port)};
}

Result<std::unique_ptr<HttpServer>> HttpServer::start(const ListenAddress& address, Routes routes) {
  auto server = std::make_unique<HttpServer>(address.host, std::move(routes));
  const std::string endpoint = fmt::format("{}:{}", address.host, address.port);
  // A connection holds a thread, so none is kept alive and a slow client is soon dropped.
  std::array<const char*, 7> options = {"listening_ports",    endpoint.c_str(), "num_threads", "8",
                                        "request_timeout_ms", "5000",           nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = serve;
  callbacks.log_message = note_complaint;

  first_complaint.clear();
  server->context_ = mg_start(&callbacks, server.get(), options.data());
  if (server->context_ == nullptr) return fail("cannot listen on {}: {}", endpoint, first_complaint);
  return server;
}

HttpServer::~HttpServer() {
  if (context_ == nullptr) return;
  // CivetWeb looks at its stop flag only every two seconds, or when a connection arrives.
  const ListenAddress own{host_, port()};
  const std::future<void> stopped = std::async(std::launch::async, mg_stop, context_);
  while (stopped.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) knock(own);
}

int HttpServer::port() const {
  mg_server_port listening{};
  mg_get_server_ports(context_, 1, &listening);
  return listening.port;
}

int HttpServer::serve(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const std::string_view method = request.request_method;
  const HttpRequest details{.peer = request.remote_addr,
                            .host = or_empty(mg_get_header(connection, "Host")),
                            .if_none_match = or_empty(mg_get_header(connection, "If-None-Match"))};
  const HttpReply reply =
      static_cast<const HttpServer*>(request.user_data)->route(method, or_empty(request.local_uri), details);

  mg_response_header_start(connection, reply.status);
  mg_response_header_add(connection, "Content-Type", reply.content_type.c_str(), -1);
  mg_response_header_add(connection, "Content-Length", std::to_string(reply.body.size()).c_str(), -1);
  mg_response_header_add(connection, "X-Content-Type-Options", "nosniff", -1);
  for (const auto& [name, value] : reply.headers) {
    mg_response_header_add(connection, name.c_str(), value.c_str(), -1);
  }
  mg_response_header_send(connection);
  if (method != "HEAD") mg_write(connection, reply.body.data(), reply.body.size());
  return reply.status;
}

HttpReply HttpServer::route(std::string_view method, std::string_view path,
                            const HttpRequest& request) const {
  const auto found = routes_.find(path);
  if (found == routes_.end()) return {404, "not found\n"};
  if (method != "GET" && method != "HEAD") return {405, "only GET and HEAD are served\n"};
  return found->second.answer(request);
}

}  // namespace gpushare

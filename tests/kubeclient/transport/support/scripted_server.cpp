#include "tests/kubeclient/transport/support/scripted_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>

namespace gpushare::kube {
namespace {

SSL_CTX* make_tls_context(const KeyPair& identity) {
  SSL_CTX* context = SSL_CTX_new(TLS_server_method());
  const std::string pem = identity.certificate + '\n' + identity.key;
  BIO* input = BIO_new_mem_buf(pem.c_str(), -1);
  X509* certificate = PEM_read_bio_X509(input, nullptr, nullptr, nullptr);
  EVP_PKEY* key = PEM_read_bio_PrivateKey(input, nullptr, nullptr, nullptr);
  GPUSHARE_CHECK(SSL_CTX_use_cert_and_key(context, certificate, key, nullptr, 1) == 1);
  EVP_PKEY_free(key);
  X509_free(certificate);
  BIO_free(input);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  SSL_CTX_set_num_tickets(context, 0);
  return context;
}

std::string client_name_of(BIO* stream) {
  SSL* tls = nullptr;
  BIO_get_ssl(stream, &tls);
  const X509* certificate = tls != nullptr ? SSL_get0_peer_certificate(tls) : nullptr;
  if (certificate == nullptr) return {};
  std::array<char, 100> name{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(), name.size());
  return name.data();
}

std::optional<Received> read_request(BIO* stream) {
  Received request;
  std::array<char, 4096> buffer{};
  while (BIO_gets(stream, buffer.data(), buffer.size()) > 0) {
    const std::string line = buffer.data();
    if (line == "\r\n") {
      if (!request.body.empty()) BIO_read(stream, request.body.data(), static_cast<int>(request.body.size()));
      request.client_name = client_name_of(stream);
      return request;
    }
    if (line.starts_with("Content-Length: ")) request.body.resize(std::stoul(line.substr(line.find(' '))));
    if (request.line.empty()) {
      request.line = line.substr(0, line.rfind(' '));
    } else {
      request.headers += line;
    }
  }
  return std::nullopt;
}

}  // namespace

Reply answer(int code, const std::string& body, const std::string& headers) {
  return {{fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\n{}\r\n{}", code, body.size(), headers, body)}};
}

Reply open_stream(const std::vector<std::string>& chunks) {
  Reply reply{{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"}};
  for (const std::string& chunk : chunks)
    reply.pieces.push_back(fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk));
  return reply;
}

Reply whole_stream(const std::vector<std::string>& chunks) {
  Reply reply = open_stream(chunks);
  reply.pieces.emplace_back("0\r\n\r\n");
  return reply;
}

ScriptedServer::ScriptedServer(const std::vector<Reply>& replies, Security security)
    : tls_(security == Security::Tls ? make_tls_context(identity_) : nullptr),
      listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)),
      replies_(replies.begin(), replies.end()) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int on = 1;
  ::setsockopt(listener_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  GPUSHARE_CHECK(::bind(listener_, generic, size) == 0 && ::listen(listener_, SOMAXCONN) == 0);
  ::getsockname(listener_, generic, &size);
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { accept_connections(); });
}

ScriptedServer::~ScriptedServer() {
  ::shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  ::close(listener_);
  SSL_CTX_free(tls_);
}

ClusterConfig ScriptedServer::config() const {
  return {.server = {.url = {.scheme = tls_ != nullptr ? "https" : "http",
                             .host = "127.0.0.1",
                             .port = std::to_string(port_)},
                     .certificate_authority = identity_.certificate},
          .user = {.credentials = {.token = "secret"}}};
}

std::vector<Received> ScriptedServer::received() const {
  const std::lock_guard lock(mutex_);
  return received_;
}

std::vector<std::string> ScriptedServer::request_lines() const {
  std::vector<std::string> lines;
  for (const Received& request : received()) lines.push_back(request.line);
  return lines;
}

void ScriptedServer::accept_connections() {
  // For the server's threads alone: the client must be seen to survive a closed socket by itself.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::vector<std::pair<int, std::thread>> connections;
  for (int socket = 0; (socket = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const int number = static_cast<int>(connections.size()) + 1;
    connections.emplace_back(socket, [this, socket, number] { serve(socket, number); });
  }
  for (auto& [socket, thread] : connections) {
    ::shutdown(socket, SHUT_RDWR);
    thread.join();
    ::close(socket);
  }
}

void ScriptedServer::serve(int socket, int connection) {
  BIO* stream = BIO_new_socket(socket, BIO_NOCLOSE);
  if (tls_ != nullptr) stream = BIO_push(BIO_new_ssl(tls_, 0), stream);
  stream = BIO_push(BIO_new(BIO_f_buffer()), stream);
  while (std::optional<Received> request = read_request(stream)) {
    request->connection = connection;
    const Reply reply = record(*request);
    for (const std::string& piece : reply.pieces) {
      std::this_thread::sleep_for(reply.pause);
      BIO_write(stream, piece.data(), static_cast<int>(piece.size()));
      BIO_flush(stream);
    }
    if (reply.then_close) break;
  }
  BIO_free_all(stream);
  ::shutdown(socket, SHUT_RDWR);
}

Reply ScriptedServer::record(Received request) {
  const std::lock_guard lock(mutex_);
  request.at = instant_now();
  received_.push_back(std::move(request));
  if (replies_.empty()) return silence();
  Reply reply = std::move(replies_.front());
  replies_.pop_front();
  return reply;
}

}  // namespace gpushare::kube

#pragma once

#include <openssl/types.h>

#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/clock.h"
#include "kubeclient/transport/cluster_config.h"
#include "tests/kubeclient/transport/support/key_pair.h"

namespace gpushare::kube {

// Bytes to send, exactly as they are. If they are not a whole reply, the client is left waiting.
struct Reply {
  std::vector<std::string> pieces;
  Duration pause{};  // Before each piece.
  bool then_close = false;
};

Reply answer(int code, const std::string& body = "", const std::string& headers = "");
// A 200 whose body goes on until it is ended; `.then_close` breaks it off.
Reply open_stream(const std::vector<std::string>& chunks);
Reply whole_stream(const std::vector<std::string>& chunks);
inline Reply silence() { return {}; }
inline Reply hang_up() { return {.then_close = true}; }

struct Received {
  int connection = 0;  // Counts from 1.
  std::string line;    // Such as "GET /path".
  std::string headers;
  std::string body;
  std::string client_name;  // From its certificate.
  Instant at;
};

// An HTTP/1.1 server on loopback that misbehaves to order, as no HTTP library would. It gives the
// replies in turn, and is silent once they run out.
class ScriptedServer {
 public:
  enum class Security { Tls, Plain };

  explicit ScriptedServer(const std::vector<Reply>& replies, Security security = Security::Tls);
  ~ScriptedServer();

  // With the token "secret". The server's certificate also bears the name api.test.
  ClusterConfig config() const;
  std::vector<Received> received() const;
  std::vector<std::string> request_lines() const;

 private:
  void accept_connections();
  void serve(int socket, int connection);
  Reply record(Received request);

  KeyPair identity_ = make_key_pair("api.test");
  SSL_CTX* tls_ = nullptr;
  int listener_;
  int port_ = 0;
  std::thread acceptor_;

  mutable std::mutex mutex_;
  std::deque<Reply> replies_;
  std::vector<Received> received_;
};

}  // namespace gpushare::kube

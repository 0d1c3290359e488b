#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kubeclient/transport/cluster_config.h"
#include "kubeclient/transport/request.h"

namespace gpushare::kube {

// One libcurl easy handle: set up once for a server and credentials, then used for one request
// after another. It only gathers what arrives, so no code of others runs inside libcurl.
class Transfer {
 public:
  // `server` must outlive the transfer. `headers` are sent with every request.
  Transfer(const Server& server, const Credentials& credentials, std::vector<std::string> headers);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  // `request` must stay in place until the transfer ends. `on_news` is called at the end, and if
  // `streamed`, also when a success has begun and whenever more of it has come.
  void prepare(const Request& request, bool streamed, std::function<void()> on_news);

  CURL* handle() const { return easy_.get(); }
  static Transfer& of(CURL* handle);
  void finish(CURLcode result);

  bool finished() const { return progress_.result.has_value(); }
  bool failed() const { return progress_.result.value_or(CURLE_OK) != CURLE_OK; }
  bool succeeding() const;
  std::string take_body();

  // What the server said, or how libcurl failed.
  Response take_response();
  // For a transfer that is given up.
  Response unanswered(std::string_view cause) const;

 private:
  using StringList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  struct Progress {
    const Request* request = nullptr;
    bool writes = false;
    bool streamed = false;
    std::function<void()> on_news;
    bool sent = false;
    bool withdrawn = false;
    std::string body;
    std::optional<CURLcode> result;
  };

  template <typename Value>
  void set(CURLoption option, Value value);
  void set_pem(CURLoption option, const std::string& pem);
  void set_callbacks();
  void set_connection();
  void set_route();
  void set_tls(const Credentials& credentials);
  void set_headers(const std::string& content_type);

  int before_sending();
  void receive_header(std::string_view line) const;
  bool receive_body(std::string_view bytes);
  int status() const;
  std::string failure_cause() const;

  const Server& server_;
  std::string base_url_;
  std::vector<std::string> common_headers_;
  std::string content_type_;
  StringList headers_{nullptr, curl_slist_free_all};
  StringList connect_to_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  Progress progress_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

}  // namespace gpushare::kube

#include "kubeclient/transport/transfer.h"

#include <fcntl.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "common/text.h"
#include "kubeclient/transport/failure_response.h"
#include "kubeclient/transport/input_limits.h"

namespace gpushare::kube {
namespace {

// Under the 90 s after which the API server closes an idle connection, so a write never races that.
constexpr long kMaxIdleSeconds = 60;
constexpr long kKeepAliveSeconds = 30;
// The least that libcurl takes. Each transfer has its own, and our writes are small.
constexpr long kUploadBufferBytes = 16 << 10;

curl_slist* make_string_list(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return list;
}

template <typename Value>
Value transfer_info(CURL* handle, CURLINFO what) {
  Value value{};
  curl_easy_getinfo(handle, what, &value);
  return value;
}

}  // namespace

Transfer::Transfer(const Server& server, const Credentials& credentials, std::vector<std::string> headers)
    : server_(server),
      base_url_(server.url.text()),
      common_headers_(std::move(headers)),
      easy_(curl_easy_init(), curl_easy_cleanup) {
  GPUSHARE_CHECK(easy_);
  set_callbacks();
  set_connection();
  set_route();
  if (server.url.secure()) set_tls(credentials);
}

template <typename Value>
void Transfer::set(CURLoption option, Value value) {
  // Going on without an option could mean going on without a safeguard.
  GPUSHARE_CHECK(curl_easy_setopt(handle(), option, value) == CURLE_OK);
}

void Transfer::set_pem(CURLoption option, const std::string& pem) {
  curl_blob blob{.data = const_cast<char*>(pem.data()), .len = pem.size(), .flags = CURL_BLOB_COPY};
  set(option, &blob);
}

void Transfer::set_callbacks() {
  set(CURLOPT_PRIVATE, this);
  set(CURLOPT_ERRORBUFFER, error_text_.data());
  set(CURLOPT_PREREQDATA, this);
  set<curl_prereq_callback>(CURLOPT_PREREQFUNCTION, [](void* self, char*, char*, int, int) {
    return static_cast<Transfer*>(self)->before_sending();
  });
  set(CURLOPT_HEADERDATA, this);
  set<curl_write_callback>(CURLOPT_HEADERFUNCTION, [](char* data, size_t, size_t size, void* self) {
    static_cast<Transfer*>(self)->receive_header({data, size});
    return size;
  });
  set(CURLOPT_WRITEDATA, this);
  set<curl_write_callback>(CURLOPT_WRITEFUNCTION, [](char* data, size_t, size_t size, void* self) {
    return static_cast<Transfer*>(self)->receive_body({data, size}) ? size : 0;
  });
}

void Transfer::set_connection() {
  set(CURLOPT_NOSIGNAL, 1L);
  // Without this, giving up on a transfer blocks the loop until its name look-up returns.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_UPLOAD_BUFFERSIZE, kUploadBufferBytes);
  set(CURLOPT_MAXAGE_CONN, kMaxIdleSeconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TCP_KEEPIDLE, kKeepAliveSeconds);
  set(CURLOPT_TCP_KEEPINTVL, kKeepAliveSeconds);
  set<curl_sockopt_callback>(CURLOPT_SOCKOPTFUNCTION, [](void*, curl_socket_t socket, curlsocktype) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);  // Keeps it from exec plugins.
    return CURL_SOCKOPT_OK;
  });
}

void Transfer::set_route() {
  // Both are always set, or libcurl would apply its own reading of the environment.
  set(CURLOPT_PROXY, server_.proxy_url.c_str());
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (server_.tls_server_name.empty()) return;

  // libcurl verifies the name in the URL, so the real address goes in by the side door.
  Url named = server_.url;
  named.host = server_.tls_server_name;
  base_url_ = named.text();
  connect_to_.reset(make_string_list({fmt::format("::{}:", server_.url.host)}));
  set(CURLOPT_CONNECT_TO, connect_to_.get());
  common_headers_.push_back("Host: " + server_.url.authority());
}

void Transfer::set_tls(const Credentials& credentials) {
  set<long>(CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2);
  // A burst waits to learn whether the first connection is HTTP/2, rather than opening one each.
  set(CURLOPT_PIPEWAIT, 1L);
  if (server_.insecure_skip_tls_verify) {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (!server_.certificate_authority.empty()) {
    set_pem(CURLOPT_CAINFO_BLOB, server_.certificate_authority);
    set<const char*>(CURLOPT_CAINFO, nullptr);
    set<const char*>(CURLOPT_CAPATH, nullptr);
  }
  if (!credentials.certificate.empty()) {
    set_pem(CURLOPT_SSLCERT_BLOB, credentials.certificate);
    set_pem(CURLOPT_SSLKEY_BLOB, credentials.key);
  }
  if (!credentials.token.empty()) common_headers_.push_back("Authorization: Bearer " + credentials.token);
}

void Transfer::set_headers(const std::string& content_type) {
  if (headers_ && content_type == content_type_) return;
  content_type_ = content_type;
  std::vector<std::string> lines = common_headers_;
  // libcurl leaves out a header with no value.
  lines.insert(lines.end(), {"Accept: application/json", "Expect:", "Content-Type: " + content_type});
  headers_.reset(make_string_list(lines));
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::prepare(const Request& request, bool streamed, std::function<void()> on_news) {
  progress_ = {.request = &request,
               .writes = request.method != Method::Get,
               .streamed = streamed,
               .on_news = std::move(on_news)};
  error_text_.front() = '\0';
  GPUSHARE_CHECK(request.path.starts_with('/'));  // Anything else could change the host.
  // A URL that is too long, from a continue token say, fails this request only.
  if (curl_easy_setopt(handle(), CURLOPT_URL, (base_url_ + request.path).c_str()) != CURLE_OK)
    set(CURLOPT_URL, "");
  // A stream has its connection to itself, where HTTP/2 would only add work: a fifth, for a large list.
  set<long>(CURLOPT_HTTP_VERSION, streamed ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_NONE);
  set(CURLOPT_CUSTOMREQUEST, method_name(request.method));
  set_headers(progress_.writes ? request.content_type : std::string());
  if (progress_.writes) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.data());
  } else {
    set(CURLOPT_HTTPGET, 1L);
  }
}

// When a reused connection dies unanswered, libcurl sends the request again by itself. The first
// copy of a write may have landed, and a refusal of the second would then hide that.
int Transfer::before_sending() {
  progress_.withdrawn = !progress_.sent && progress_.request->withdrawn();
  if (progress_.withdrawn) return CURL_PREREQFUNC_ABORT;
  const bool again = std::exchange(progress_.sent, true);
  return again && progress_.writes ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

void Transfer::receive_header(std::string_view line) const {
  if (progress_.streamed && trim(line).empty() && succeeding()) progress_.on_news();
}

bool Transfer::receive_body(std::string_view bytes) {
  const bool success = succeeding();
  if (success && progress_.writes) return true;
  progress_.body.append(bytes);
  if (!success || !progress_.streamed) return progress_.body.size() <= kMaxObjectBytes;
  progress_.on_news();
  return true;
}

Transfer& Transfer::of(CURL* handle) {
  return *static_cast<Transfer*>(transfer_info<void*>(handle, CURLINFO_PRIVATE));
}

void Transfer::finish(CURLcode result) {
  progress_.result = result;
  progress_.on_news();
}

int Transfer::status() const {
  return static_cast<int>(transfer_info<long>(handle(), CURLINFO_RESPONSE_CODE));
}

bool Transfer::succeeding() const { return progress_.sent && status() / 100 == 2; }

std::string Transfer::take_body() { return std::exchange(progress_.body, {}); }

Response Transfer::take_response() {
  if (progress_.withdrawn) return {.outcome = Outcome::Withdrawn};
  // A server that refuses a request unread also resets its stream, which libcurl takes for a failure.
  if (failed() && status() < 400) return unanswered(failure_cause());
  if (status() < 200) return unanswered("closed with no answer");
  Response response = succeeding() ? Response{.outcome = Outcome::Answered, .code = status()}
                                   : failure_response(status(), progress_.body);
  response.body = take_body();
  const std::chrono::seconds retry_after{transfer_info<curl_off_t>(handle(), CURLINFO_RETRY_AFTER)};
  response.retry_after = std::clamp(retry_after, {}, kMaxRetryAfter);
  return response;
}

Response Transfer::unanswered(std::string_view cause) const {
  return {.outcome = progress_.sent ? Outcome::Unknown : Outcome::NotSent,
          .message = fmt::format(
              "{} {}{}: {}", progress_.sent ? "lost the connection to" : "cannot connect to",
              server_.url.text(), server_.proxy_url.empty() ? "" : " through the proxy", printable(cause))};
}

std::string Transfer::failure_cause() const {
  const CURLcode result = progress_.result.value_or(CURLE_OK);
  if (result == CURLE_ABORTED_BY_CALLBACK) return "closed with no answer";
  if (result == CURLE_WRITE_ERROR) return fmt::format("the answer is over {} MiB", kMaxObjectBytes >> 20);
  // libcurl's own text for this holds a duration, so the same cause would read differently each time.
  if (result == CURLE_COULDNT_CONNECT) {
    const auto os_error = static_cast<int>(transfer_info<long>(handle(), CURLINFO_OS_ERRNO));
    return os_error != 0 ? std::generic_category().message(os_error) : curl_easy_strerror(result);
  }
  return error_text_.front() != '\0' ? error_text_.data() : curl_easy_strerror(result);
}

}  // namespace gpushare::kube

#include "kubeclient/transport/failure_response.h"

#include "common/json.h"
#include "common/text.h"

namespace gpushare::kube {
namespace {

constexpr std::size_t kMaxMessageBytes = 1000;
constexpr std::size_t kMaxForeignBytes = 200;

}  // namespace

Response failure_response(const Status& status) {
  return {.outcome = Outcome::Answered,
          .code = status.code,
          .reason = printable(abbreviate(status.reason, kMaxForeignBytes)),
          .message = status.message.empty() ? fmt::format("HTTP {}", status.code)
                                            : printable(abbreviate(status.message, kMaxMessageBytes))};
}

Response failure_response(int code, std::string_view body) {
  json::Parser parser;
  const Result<json::View> document = parser.parse(body);
  Status status = document ? decode_status(*document) : Status{};
  status.code = code;
  if (status.message.empty() && !trim(body).empty()) {
    status.message = fmt::format("HTTP {}: {}", code, abbreviate(trim(body), kMaxForeignBytes));
  }
  return failure_response(status);
}

}  // namespace gpushare::kube

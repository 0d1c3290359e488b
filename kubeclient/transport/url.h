#pragma once

#include <string>
#include <string_view>

#include "common/result.h"

namespace gpushare::kube {

// Makes any text safe as one segment of a path or as the value of a query parameter.
std::string url_escape(std::string_view text);

// A base URL, without credentials or a query, so it can be shown.
struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address is in brackets.
  std::string port;  // Empty: the scheme's own.
  std::string path;  // With no slash at the end.

  bool secure() const { return scheme == "https"; }
  std::string authority() const { return port.empty() ? host : host + ':' + port; }
  std::string text() const { return scheme + "://" + authority() + path; }
};

// Text with no scheme is taken as https. The error does not repeat the text, as it may hold a
// password.
Result<Url> parse_url(std::string_view text);

}  // namespace gpushare::kube

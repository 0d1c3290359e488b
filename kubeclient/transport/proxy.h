#pragma once

#include <string>
#include <string_view>

#include "common/result.h"
#include "kubeclient/transport/url.h"

namespace gpushare::kube {

// A proxy's URL as libcurl needs it. With no scheme it is an HTTP proxy.
Result<std::string> parse_proxy_url(std::string_view text);

// Whether kubectl would reach `server` directly although HTTPS_PROXY is set: it is on loopback, or
// NO_PROXY lists it by name, domain, address or CIDR block. libcurl's own rules differ, and would
// look at the tls-server-name.
bool bypasses_proxy(const Url& server, std::string_view no_proxy);

}  // namespace gpushare::kube

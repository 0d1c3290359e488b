#pragma once

#include <string>

namespace gpushare::kube {

// In PEM. The certificate is self-signed, so it is its own authority.
struct KeyPair {
  std::string certificate;
  std::string key;
};

// For `name`, and for the address 127.0.0.1.
KeyPair make_key_pair(const std::string& name);

}  // namespace gpushare::kube

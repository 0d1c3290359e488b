#include "kubeclient/transport/base64.h"

#include <openssl/evp.h>

#include <algorithm>

namespace gpushare::kube {

std::string encode_base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

Result<std::string> decode_base64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const std::size_t padding = packed.size() - std::min(packed.size(), packed.find('='));
  std::string bytes(packed.size() / 4 * 3 + 3, '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(packed.data()), static_cast<int>(packed.size()));
  if (padding > 2 || size < static_cast<int>(padding)) return fail("not base64");
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace gpushare::kube

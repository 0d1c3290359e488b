#include "kubeclient/transport/credentials.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <memory>
#include <utility>

#include "common/file.h"
#include "common/text.h"
#include "kubeclient/transport/input_limits.h"

namespace gpushare::kube {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

// Reads from text that outlives it, and leaves nothing in OpenSSL's error queue for libcurl to find.
class PemReader {
 public:
  explicit PemReader(std::string_view pem)
      : input_(BIO_new_mem_buf(pem.empty() ? "" : pem.data(), static_cast<int>(pem.size())), BIO_free) {}
  ~PemReader() { ERR_clear_error(); }

  Certificate certificate() {
    return {PEM_read_bio_X509(input_.get(), nullptr, no_password, nullptr), X509_free};
  }
  PrivateKey key() {
    return {PEM_read_bio_PrivateKey(input_.get(), nullptr, no_password, nullptr), EVP_PKEY_free};
  }
  static bool ran_out() { return ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE; }

 private:
  // OpenSSL would otherwise prompt on the terminal.
  static int no_password(char*, int, int, void*) { return -1; }

  std::unique_ptr<BIO, decltype(&BIO_free)> input_;
};

Result<> check_key_pair(const Credentials& credentials) {
  if (credentials.key.empty()) return fail("the client certificate has no key");
  if (credentials.certificate.empty()) return fail("the client key has no certificate");
  if (const Result<> checked = check_certificates(credentials.certificate); !checked) {
    return checked.error().within("the client certificate");
  }
  const PrivateKey key = PemReader(credentials.key).key();
  if (!key) return fail("the client key is not an unencrypted private key in PEM");
  PemReader reader(credentials.certificate);
  if (X509_check_private_key(reader.certificate().get(), key.get()) != 1) {
    return fail("the client key does not belong to the client certificate");
  }
  return {};
}

}  // namespace

Result<> check_certificates(std::string_view pem) {
  PemReader reader(pem);
  int count = 0;
  while (reader.certificate()) ++count;
  if (!PemReader::ran_out()) return fail("a PEM certificate in it is damaged");
  if (count == 0) return fail("it holds no PEM certificate");
  return {};
}

Result<> check_credentials(const Credentials& credentials) {
  if (printable(credentials.token) != credentials.token) return fail("the token holds a control character");
  if (credentials.certificate.empty() && credentials.key.empty()) return {};
  return check_key_pair(credentials);
}

Result<std::string> read_credential_file(const std::filesystem::path& path) {
  const Result<std::string> text = read_text_file(path, kMaxConfigBytes);
  if (!text) return text.error();
  if (trim(*text).empty()) return fail("{} is empty", printable(path.native()));
  return std::string(trim(*text));
}

Result<Credentials> reread_credentials(Credentials credentials, const CredentialFiles& files) {
  for (const auto& [path, part] :
       {std::pair{&files.token, &credentials.token}, std::pair{&files.certificate, &credentials.certificate},
        std::pair{&files.key, &credentials.key}}) {
    if (path->empty()) continue;
    Result<std::string> text = read_credential_file(*path);
    if (!text) return text.error();
    *part = std::move(*text);
  }
  if (const Result<> checked = check_credentials(credentials); !checked) return checked.error();
  return credentials;
}

}  // namespace gpushare::kube

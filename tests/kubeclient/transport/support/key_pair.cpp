#include "tests/kubeclient/transport/support/key_pair.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "common/check.h"

namespace gpushare::kube {
namespace {

template <typename Write>
std::string written_pem(Write write) {
  BIO* memory = BIO_new(BIO_s_mem());
  GPUSHARE_CHECK(write(memory) == 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory, &data);
  std::string pem(data, size - 1);  // Without the last line end.
  BIO_free(memory);
  return pem;
}

}  // namespace

KeyPair make_key_pair(const std::string& name) {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  X509* certificate = X509_new();
  X509_set_version(certificate, X509_VERSION_3);
  X509_set_pubkey(certificate, key);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_NAME* subject = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate, subject);
  const std::string names = "IP:127.0.0.1,DNS:" + name;
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str());
  X509_add_ext(certificate, extension, -1);
  X509_sign(certificate, key, EVP_sha256());

  KeyPair pair{written_pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate); }),
               written_pem([&](BIO* out) {
                 return PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr);
               })};
  X509_EXTENSION_free(extension);
  X509_free(certificate);
  EVP_PKEY_free(key);
  return pair;
}

}  // namespace gpushare::kube

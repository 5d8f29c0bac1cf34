#include "tests/support/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <functional>
#include <memory>
#include <stdexcept>

namespace {

void require(bool done) {
  if (!done) throw std::runtime_error("OpenSSL cannot make a certificate");
}

template <typename Object, typename Free>
std::unique_ptr<Object, Free> owned(Object* object, Free free) {
  require(object != nullptr);
  return {object, free};
}

std::string written(const std::function<int(BIO*)>& write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), BIO_free);
  require(write(memory.get()) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<size_t>(size)};
}

}  // namespace

gimpsd::net::TlsIdentity self_signed(const std::string& names) {
  constexpr long day = 24L * 60 * 60;
  const auto key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto alternative_names =
      owned(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()), X509_EXTENSION_free);
  const auto certificate = owned(X509_new(), X509_free);
  X509* x = certificate.get();
  const auto* title = reinterpret_cast<const unsigned char*>("gimpsd practice server");
  require(X509_set_version(x, X509_VERSION_3) == 1 &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(x), "O", MBSTRING_ASC, title, -1, -1, 0) == 1 &&
          X509_set_issuer_name(x, X509_get_subject_name(x)) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(x), -day) != nullptr &&
          X509_gmtime_adj(X509_getm_notAfter(x), day) != nullptr && X509_set_pubkey(x, key.get()) == 1 &&
          X509_add_ext(x, alternative_names.get(), -1) == 1 && X509_sign(x, key.get(), EVP_sha256()) > 0);
  return {written([&](BIO* to) { return PEM_write_bio_X509(to, x); }), written([&](BIO* to) {
            return PEM_write_bio_PrivateKey(to, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

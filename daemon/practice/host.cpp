#include "daemon/practice/host.h"

#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <boost/asio/io_context.hpp>
#include <stdexcept>
#include <thread>

namespace gimpsd::practice {
namespace {

constexpr size_t largest_post = 8'000'000;  // as on PrimeNet

void require(bool done) {
  if (!done) throw std::runtime_error("OpenSSL cannot make the practice server's certificate");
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

net::TlsIdentity self_signed(const std::string& names) {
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

struct Host::Running {
  Running(net::HttpHandler handler, net::HttpServerOptions options)
      : server(loop, std::move(options), std::move(handler)) {}

  boost::asio::io_context loop;
  net::HttpServer server;
  std::jthread thread;
};

Host::Host(Server& server, std::optional<net::TlsIdentity> tls)
    : Host([&server](const net::HttpRequest& request) { return server.answer(request); },
           {.tls = std::move(tls), .body_bytes = largest_post}) {}

Host::Host(net::HttpHandler handler, net::HttpServerOptions options) {
  const char* scheme = options.tls ? "https" : "http";
  running_ = std::make_unique<Running>(std::move(handler), std::move(options));
  site_ = fmt::format("{}://127.0.0.1:{}/", scheme, running_->server.port());
  running_->thread = std::jthread([&loop = running_->loop] { loop.run(); });
}

Host::~Host() { running_->loop.stop(); }

}  // namespace gimpsd::practice

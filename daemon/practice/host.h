// Serves the practice server over HTTP, on a free loopback port and a thread of its own, while this object lives.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/net/http_server.h"
#include "daemon/practice/server.h"

namespace gimpsd::practice {

class Host {
 public:
  // The server must outlive its host.
  explicit Host(Server& server, std::optional<net::TlsIdentity> tls = std::nullopt);
  Host(net::HttpHandler handler, net::HttpServerOptions options);
  ~Host();

  // The addresses for the settings. mersenne_ca_url is the same as proof_url.
  std::string url() const { return site_ + "v5server/"; }
  const std::string& proof_url() const { return site_; }

 private:
  struct Running;
  std::unique_ptr<Running> running_;
  std::string site_;
};

}  // namespace gimpsd::practice

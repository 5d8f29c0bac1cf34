// What the tests of the network code share: an event loop that runs until one call is done, and a trusted certificate.
#pragma once

#include <boost/asio/io_context.hpp>
#include <cstdlib>
#include <functional>
#include <optional>

#include "daemon/common/files.h"
#include "daemon/net/http_client.h"
#include "daemon/practice/host.h"
#include "tests/support/certificate.h"
#include "tests/support/scratch.h"

// The real HTTP client, whatever proxy variables are set.
struct Loop {
  explicit Loop(const gimpsd::net::Proxies& proxies = {},
                std::chrono::milliseconds patience = std::chrono::seconds(100))
      : http(gimpsd::net::make_http_client(context, proxies, patience)) {}

  // What `start` has its callback called with.
  template <typename Value>
  Value await(const std::function<void(std::function<void(Value)>)>& start) {
    std::optional<Value> value;
    start([&](Value given) { value = std::move(given); });
    if (value) throw std::logic_error("called back from within the call");
    context.restart();
    context.run();
    return value.value();
  }

  boost::asio::io_context context;
  std::unique_ptr<gimpsd::net::HttpClient> http;
};

// A certificate for the names, which is the only one that clients trust while this lives.
struct Trusted {
  explicit Trusted(const std::string& names = "IP:127.0.0.1") : identity(self_signed(names)) {
    gimpsd::replace_file(scratch / "trusted.pem", identity.certificate);
    ::setenv("SSL_CERT_FILE", (scratch / "trusted.pem").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  }

  Scratch scratch;
  gimpsd::net::TlsIdentity identity;
};

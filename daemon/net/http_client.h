// The real HTTP client: a connection for each request, TLS with certificate and host name checks against the system's
// authorities (or SSL_CERT_FILE), proxies, and redirects that never lead from https to http.
#pragma once

#include <chrono>
#include <memory>

#include "daemon/net/http.h"
#include "daemon/net/proxy.h"

namespace gimpsd::net {

// A peer has `patience` to connect, and as long between reads; one that merely drips runs out of it too.
std::unique_ptr<HttpClient> make_http_client(boost::asio::io_context& loop,
                                             Proxies proxies = Proxies::from_environment(),
                                             std::chrono::milliseconds patience = std::chrono::seconds(180));

}  // namespace gimpsd::net

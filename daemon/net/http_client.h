// The HttpClient that uses the network. It opens a connection for each request, supports proxies, and follows redirects
// except from https to http. TLS certificates and host names are verified against the system's CA certificates, or
// those in SSL_CERT_FILE.
#pragma once

#include <chrono>
#include <memory>

#include "daemon/net/http.h"
#include "daemon/net/proxy.h"

namespace gimpsd::net {

// `timeout` limits the time to connect and each silence afterwards. A very slow peer times out too; see connection.h.
std::unique_ptr<HttpClient> make_http_client(boost::asio::io_context& loop,
                                             Proxies proxies = Proxies::from_environment(),
                                             std::chrono::milliseconds timeout = std::chrono::seconds(180));

}  // namespace gimpsd::net

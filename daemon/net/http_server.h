// A small HTTP/1.1 server that runs on the event loop. It drops a connection that is too slow, sends too much or
// exceeds the limit on connections, and goes on serving the others.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "daemon/net/http.h"

namespace gimpsd::net {

// Both strings are in PEM format.
struct TlsIdentity {
  std::string certificate;
  std::string private_key;
};

struct HttpServerOptions {
  std::string address = "127.0.0.1";
  uint16_t port = 0;  // 0: any free one
  std::optional<TlsIdentity> tls;
  size_t body_bytes = 0;  // the limit for a request's body; its header is always limited to 16 KiB
  size_t connections = 256;
  std::chrono::milliseconds patience = std::chrono::seconds(10);  // for a request to arrive or a response to be taken
};

// A response and how to deliver it. The last two members let a test server imitate a slow or broken connection.
struct HttpAnswer {
  HttpResponse response;
  uint64_t bytes_per_second = 0;                              // 0: no limit
  size_t hang_up_after = std::numeric_limits<size_t>::max();  // bytes of the body; 0 omits the header too
};

// The handler runs on the event loop, so it must not block. An exception from it becomes status 500.
using HttpHandler = std::function<HttpAnswer(const HttpRequest&)>;

// The constructor starts listening, or throws std::runtime_error. Destroy the server on its event loop, or after the
// loop has stopped; the handler is not called afterwards.
class HttpServer {
 public:
  HttpServer(boost::asio::io_context& loop, HttpServerOptions options, HttpHandler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  uint16_t port() const;

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace gimpsd::net

// A small HTTP/1.1 server on the event loop. Slow, oversized and surplus connections are dropped; the rest go on.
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

// Both in PEM.
struct TlsIdentity {
  std::string certificate;
  std::string private_key;
};

struct HttpServerOptions {
  std::string address = "127.0.0.1";
  uint16_t port = 0;  // 0: any free one
  std::optional<TlsIdentity> tls;
  size_t body_bytes = 0;  // a request's header may always have 16 KiB
  size_t connections = 256;
  std::chrono::milliseconds patience = std::chrono::seconds(10);  // for a request to arrive or a response to be taken
};

// A response, and how to deliver it.
struct HttpAnswer {
  HttpResponse response;
  uint64_t bytes_per_second = 0;                              // 0: as fast as it goes
  size_t hang_up_after = std::numeric_limits<size_t>::max();  // bytes of the body; 0 sends not even the header
};

// Runs on the event loop, so it must not wait. An exception becomes status 500.
using HttpHandler = std::function<HttpAnswer(const HttpRequest&)>;

// Listens from its construction, which throws std::runtime_error if it cannot. It is destroyed on its loop, or once
// that has stopped; the handler is not called afterwards.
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

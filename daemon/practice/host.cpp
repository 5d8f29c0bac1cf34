#include "daemon/practice/host.h"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <thread>

namespace gimpsd::practice {
namespace {

constexpr size_t largest_post = 8'000'000;  // as on PrimeNet

}  // namespace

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

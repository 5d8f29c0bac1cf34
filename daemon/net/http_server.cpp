#include "daemon/net/http_server.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include "daemon/net/connection.h"
// These must follow connection.h, which includes what Asio's coroutines need.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/status.hpp>

namespace gimpsd::net {
namespace {

using asio::ip::tcp;

HttpAnswer refusal(unsigned status, const std::string& reason) {
  return {{status, {{"content-type", "text/plain"}}, reason + '\n'}};
}

std::string wire_form(HttpAnswer answer, bool keep_alive, bool with_body) {
  namespace http = boost::beast::http;
  if (answer.hang_up_after == 0) return "";
  auto& [status, headers, body] = answer.response;
  headers["content-length"] = std::to_string(body.size());
  headers["connection"] = keep_alive ? "keep-alive" : "close";
  const std::string reason(http::obsolete_reason(http::int_to_status(status)));
  return message_head(fmt::format("HTTP/1.1 {} {}", status, reason), headers)
      .append(body, 0, with_body ? answer.hang_up_after : 0);
}

}  // namespace

struct HttpServer::Listener {
  HttpServerOptions options;
  HttpHandler handler;
  tcp::acceptor acceptor;
  TlsContext tls;
  size_t connections = 0;

  HttpAnswer answer(const HttpRequest& request) const {
    try {
      return acceptor.is_open() ? handler(request) : refusal(503, "the server is closing");
    } catch (const std::exception&) {
      return refusal(500, "the request could not be answered");
    }
  }

  asio::awaitable<void> answer_requests(tcp::socket socket) const {
    socket.set_option(tcp::no_delay(true));
    Connection connection(std::move(socket), options.patience);
    if (tls) co_await connection.secure_as_server(tls);
    for (bool keep_alive = true; keep_alive;) {
      Connection::Received received;
      HttpAnswer reply;
      try {
        received = co_await connection.read_request(options.body_bytes);
        reply = answer(received.request);
      } catch (const MessageTooLarge& error) {
        reply = refusal(413, error.what());
      }
      keep_alive = received.keep_alive && acceptor.is_open() && reply.hang_up_after == HttpAnswer{}.hang_up_after;
      const uint64_t rate = reply.bytes_per_second;
      const std::string bytes = wire_form(std::move(reply), keep_alive, received.request.method != "HEAD");
      co_await connection.write(bytes, rate);
    }
    co_await connection.finish();
  }

  // Answers 503 with a single non-blocking send, so that a connection over the limit ties up no resources.
  void reject_over_limit(tcp::socket& socket) const {
    const std::string reason = fmt::format("the server is at its limit of {} connections", options.connections);
    const std::string bytes = wire_form(refusal(503, reason), false, true);
    ::send(socket.native_handle(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  static asio::awaitable<void> serve(std::shared_ptr<Listener> self, tcp::socket socket) {
    try {
      co_await self->answer_requests(std::move(socket));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a peer that fails loses only its connection.
    }
    --self->connections;
  }

  static asio::awaitable<void> accept(std::shared_ptr<Listener> self) {
    const auto executor = self->acceptor.get_executor();
    while (self->acceptor.is_open()) {
      boost::system::error_code error;
      tcp::socket socket(executor);
      co_await self->acceptor.async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
      if (!error && self->connections < self->options.connections) {
        ++self->connections;
        asio::co_spawn(executor, serve(self, std::move(socket)), asio::detached);
      } else if (!error) {
        self->reject_over_limit(socket);
      } else if (self->acceptor.is_open()) {
        // The process may be out of file descriptors, so wait before the next accept.
        asio::steady_timer pause(executor, std::chrono::milliseconds(100));
        co_await pause.async_wait(asio::use_awaitable);
      }
    }
  }
};

HttpServer::HttpServer(asio::io_context& loop, HttpServerOptions options, HttpHandler handler) {
  try {
    tcp::acceptor acceptor(loop, tcp::endpoint(asio::ip::make_address(options.address), options.port));
    TlsContext tls = options.tls ? server_tls_context(*options.tls) : nullptr;
    listener_ = std::make_shared<Listener>(Listener{options, std::move(handler), std::move(acceptor), std::move(tls)});
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {} port {}: {}", options.address, options.port, error.code().message()));
  }
  asio::co_spawn(listener_->acceptor.get_executor(), Listener::accept(listener_), asio::detached);
}

HttpServer::~HttpServer() {
  boost::system::error_code error;
  listener_->acceptor.close(error);  // NOLINT(bugprone-unused-return-value): it is closed even so.
}

uint16_t HttpServer::port() const { return listener_->acceptor.local_endpoint().port(); }

}  // namespace gimpsd::net

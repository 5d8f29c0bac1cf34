// One TCP connection, plain or TLS, that carries HTTP messages for the client or the server. Failures throw.
//
// A single time budget protects against both a silent peer and a very slow one. The budget starts at `timeout` and runs
// down in real time. Each byte transferred adds a millisecond, up to `timeout` again, and the connection is closed when
// the budget reaches zero. So a peer must average 1000 bytes a second, and may pause for at most `timeout`.
#pragma once

#include <utility>
// Asio's awaitable needs <utility> first.
#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/net/http.h"
#include "daemon/net/http_server.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming)
}

namespace gimpsd::net {

namespace asio = boost::asio;
using TlsContext = std::shared_ptr<asio::ssl::context>;

TlsContext client_tls_context();
TlsContext server_tls_context(const TlsIdentity& identity);

// A message's first line and header, ready to send.
std::string message_head(std::string_view first_line, const Headers& headers);

struct MessageTooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Connection {
 public:
  Connection(asio::ip::tcp::socket socket, std::chrono::milliseconds timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  asio::awaitable<void> connect(const std::string& host, const std::string& port);
  // Uses the first address that answers. The attempts start 250 ms apart, as in RFC 8305 ("Happy Eyeballs").
  asio::awaitable<void> connect(std::vector<asio::ip::tcp::endpoint> addresses);
  asio::awaitable<void> secure_as_client(const TlsContext& context, const std::string& host);
  asio::awaitable<void> secure_as_server(const TlsContext& context);

  asio::awaitable<void> write(std::string_view bytes, uint64_t bytes_per_second = 0);

  enum class Expect { body, no_body };
  asio::awaitable<HttpResponse> read_response(size_t most_body_bytes, Expect expect = Expect::body);

  struct Received {
    HttpRequest request;
    bool keep_alive = false;
  };
  asio::awaitable<Received> read_request(size_t most_body_bytes);

  // Shuts down the sending side and waits for the peer to close. Closing a socket with unread data would reset the
  // connection, and the peer could then lose the end of our response.
  asio::awaitable<void> finish();

 private:
  struct State;
  std::shared_ptr<State> state_;  // shared with the timer's handler
};

}  // namespace gimpsd::net

// The HTTP client and server over loopback sockets.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "tests/daemon/net/loopback.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"

using namespace gimpsd::net;
using namespace std::chrono_literals;
using gimpsd::practice::Host;

namespace {

// A blocking socket on 127.0.0.1, for peers that are not ours.
class Socket {
 public:
  explicit Socket(int fd = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) : fd_(fd) {}
  explicit Socket(const std::string& url) : Socket() {
    address_.sin_port = htons(static_cast<uint16_t>(std::stoi(Url::parse(url).port)));
    if (::connect(fd_, address(), sizeof address_) != 0) throw std::runtime_error("cannot connect");
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { ::close(fd_); }

  // Returns its address.
  std::string listen() {
    socklen_t size = sizeof address_;
    if (::bind(fd_, address(), size) != 0 || ::listen(fd_, 1) != 0 || ::getsockname(fd_, address(), &size) != 0) {
      throw std::runtime_error("cannot listen");
    }
    return "http://127.0.0.1:" + std::to_string(ntohs(address_.sin_port));
  }
  Socket accept() const { return Socket(::accept(fd_, nullptr, nullptr)); }

  void send(const std::string& bytes) const { ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  // Empty once the peer has hung up.
  std::string receive() const {
    std::array<char, 4096> bytes{};
    return {bytes.data(), static_cast<size_t>(std::max<ssize_t>(::recv(fd_, bytes.data(), bytes.size(), 0), 0))};
  }
  std::string receive_until(const std::string& end) const {
    std::string all;
    for (std::string more = "?"; !more.empty() && all.find(end) == std::string::npos; all += more) more = receive();
    return all;
  }

  void relay(const Socket& other) const {
    std::array<pollfd, 2> ends{{{fd_, POLLIN}, {other.fd_, POLLIN}}};
    while (::poll(ends.data(), ends.size(), -1) > 0) {
      const bool ours = ends[0].revents != 0;
      const std::string bytes = (ours ? *this : other).receive();
      if (bytes.empty()) return;
      (ours ? other : *this).send(bytes);
    }
  }

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  int fd_;
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

// Takes one connection, reads a request's header and then does as it is told.
struct Peer {
  explicit Peer(const std::function<void(const Socket&)>& act)
      : url(listener.listen()), head(std::async(std::launch::async, [this, act] {
          const Socket socket = listener.accept();
          std::string received = socket.receive_until("\r\n\r\n");
          act(socket);
          return received;
        })) {}
  explicit Peer(const std::string& response) : Peer([response](const Socket& socket) { socket.send(response); }) {}

  Socket listener;
  std::string url;
  std::future<std::string> head;
};

HttpOutcome fetch(Loop& loop, const HttpRequest& request, HttpLimits limits = {}) {
  return loop.await<HttpOutcome>([&](const auto& done) { loop.http->fetch(request, limits, done); });
}

HttpOutcome get(const std::string& url, const Proxies& proxies = {}) {
  Loop loop(proxies);
  return fetch(loop, {.url = url});
}

// Says what it was sent, or redirects to the parameter `to`.
HttpAnswer echo(const HttpRequest& request) {
  auto parameters = query_parameters(request.url);
  if (parameters.contains("to")) return {{307, {{"location", parameters["to"]}}}};
  if (request.url == "/fail") throw std::runtime_error("a secret");
  return {{200, {}, request.method + ' ' + request.url + ' ' + request.body}};
}

}  // namespace

TEST_CASE("a request and its body get through, plain and over TLS") {
  const Trusted trusted;
  const bool tls = GENERATE(false, true);
  const Host host(echo, {.tls = tls ? std::optional(trusted.identity) : std::nullopt, .body_bytes = 1 << 20});
  const std::string body = std::string(300000, '\0') + "end";
  Loop loop;
  const HttpOutcome outcome = fetch(loop, {"POST", host.proof_url() + "a?b=%20", {}, body});
  CHECK(outcome.trouble().empty());
  CHECK((outcome.response.body == "POST /a?b=%20 " + body));
}

TEST_CASE("a certificate must be trusted and name the host") {
  const Trusted trusted("DNS:localhost");
  const Host named(echo, {.tls = trusted.identity});
  const std::string port = Url::parse(named.url()).port;
  CHECK(get("https://localhost:" + port).trouble().empty());
  CHECK_THAT(get("https://127.0.0.1:" + port).failure, contains("certificate refused: IP address mismatch"));

  const Host stranger(echo, {.tls = self_signed()});
  CHECK_THAT(get(stranger.url()).failure, contains("certificate refused: self-signed"));

  const Trusted other("DNS:other.invalid");
  const Host misnamed(echo, {.tls = other.identity});
  CHECK_THAT(get("https://localhost:" + Url::parse(misnamed.url()).port).failure, contains("hostname mismatch"));
}

TEST_CASE("redirects are followed, but not for ever and never from https to http") {
  const Trusted trusted;
  const Host plain(echo, {.body_bytes = 10});
  const Host secure(echo, {.tls = trusted.identity, .body_bytes = 10});
  Loop loop;
  CHECK(fetch(loop, {"POST", plain.url() + "?to=" + secure.url(), {}, "x"}).response.body == "POST /v5server/ x");
  CHECK(get(secure.url() + "?to=../b").response.body == "GET /b ");
  CHECK_THAT(get(secure.url() + "?to=" + plain.url()).failure, contains("from https to http"));
  CHECK_THAT(get(plain.url() + "?to=file:///x").failure, contains("not an http or https address"));
  CHECK_THAT(get(plain.url() + "?to=").failure, contains("too many redirects"));
}

TEST_CASE("every framing of a body is read, and we give our own name") {
  for (const char* rest : {"Content-Length: 5\r\n\r\nhello", "\r\nhello",
                           "Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"}) {
    Peer peer(std::string("HTTP/1.1 200 OK\r\nRetry-After: 7\r\n") + rest);
    const HttpResponse response = get(peer.url).response;
    CHECK(response.body == "hello");
    CHECK(response.retry_after() == 7s);
    CHECK_THAT(peer.head.get(), contains("GET / HTTP/1.1\r\n") && contains("user-agent: gimpsd/"));
  }
  CHECK(HttpResponse{503, {{"retry-after", "Fri, 31 Dec 2199 23:59:59 GMT"}}}.retry_after() > 24h);
  CHECK(HttpResponse{503, {{"retry-after", "soon"}}}.retry_after() == 0s);
}

TEST_CASE("interim responses are passed over, but not for ever") {
  const std::string hints = "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n";
  const Peer peer("HTTP/1.1 100 Continue\r\n\r\n" + hints + "HTTP/1.1 200 OK\r\n\r\nhello");
  const HttpResponse response = get(peer.url).response;
  CHECK(response.status == 200);
  CHECK(response.body == "hello");
  const Peer endless([&](const Socket& socket) {
    for (int i = 0; i < 10; ++i) socket.send(hints);
  });
  CHECK_THAT(get(endless.url).failure, contains("too many interim responses"));
}

TEST_CASE("a bad response is a failure that names the cause and not the query") {
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no message"},
      {"SSH-2.0-server\r\n\r\n", "not HTTP"},
      {ok + "Content-Length: 9\r\n\r\nhalf", "cut short"},
      {ok + "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n", "cut short"},
      {ok + "Content-Length: 99999999999\r\n\r\n", "over 1048576 bytes"},
      {ok + "\r\n" + std::string(2 << 20, 'x'), "over 1048576 bytes"},
      {ok + "X: " + std::string(20000, 'x') + "\r\n\r\n", "over 16 KiB"},
  };
  for (const auto& [response, cause] : cases) {
    const Peer peer(response);
    CHECK_THAT(get(peer.url + "/?g=secret").failure, contains(cause) && !contains("secret"));
  }
  CHECK_THAT(get("http://a b/?g=secret").failure, contains("malformed") && !contains("secret"));
  // Whichever way the library reads it, this is never taken for the address at its start.
  try {
    const Url url = Url::parse("http://127.0.0.1.example.org/");
    CHECK(url.host == "127.0.0.1.example.org");
  } catch (const std::invalid_argument& refusal) {
    CHECK_THAT(refusal.what(), contains("malformed"));
  }
}

TEST_CASE("silence and a slow drip both time out") {
  Loop loop({}, 300ms);
  const Peer silent([](const Socket& socket) { socket.receive(); });
  CHECK_THAT(fetch(loop, {.url = silent.url}).failure, contains("timed out"));
  const Host dripping([](const HttpRequest&) { return HttpAnswer{{.body = std::string(9999, 'x')}, 50}; }, {});
  CHECK_THAT(fetch(loop, {.url = dripping.url()}).failure, contains("timed out"));
}

TEST_CASE("a rate limit slows a body down") {
  const Host host(echo, {.body_bytes = 1 << 20});
  Loop loop;
  const auto began = std::chrono::steady_clock::now();
  CHECK(fetch(loop, {"POST", host.url(), {}, std::string(50000, 'x')}, {.send_bytes_per_second = 100000})
            .trouble()
            .empty());
  CHECK(std::chrono::steady_clock::now() - began >= 490ms);
}

TEST_CASE("https goes through a proxy's tunnel, and http is relayed by it") {
  const Trusted trusted;
  const Host secure(echo, {.tls = trusted.identity});
  Peer tunnel([&](const Socket& client) {
    client.send("HTTP/1.1 200 Connection established\r\n\r\n");
    client.relay(Socket(secure.url()));
  });
  const std::string with_password = "Aladdin:open%20sesame@" + Url::parse(tunnel.url).authority;
  CHECK(get(secure.url() + "?g=secret", {.https = with_password}).response.body == "GET /v5server/?g=secret ");
  CHECK_THAT(tunnel.head.get(), contains("CONNECT " + Url::parse(secure.url()).authority + " HTTP/1.1") &&
                                    contains("proxy-authorization: Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==") &&
                                    !contains("secret"));

  const Peer refusing("HTTP/1.1 407 Who?\r\nContent-Length: 3\r\n\r\nwho");
  CHECK_THAT(get(secure.url(), {.https = refusing.url}).failure, contains("proxy") && contains("407"));

  const Host plain(echo, {});
  Peer relay("HTTP/1.1 200 OK\r\n\r\nrelayed");
  CHECK(get(plain.url(), {.http = relay.url, .exceptions = "127.0.0.1"}).response.body == "GET /v5server/ ");
  CHECK(get(plain.url(), {.http = relay.url}).response.body == "relayed");
  CHECK_THAT(relay.head.get(), contains("GET " + plain.url() + " HTTP/1.1"));
}

TEST_CASE("no_proxy lists hosts and domains") {
  const auto proxied = [](const char* exceptions) {
    return Proxies{"proxy.invalid:3128", "", exceptions}.choose(Url::parse("HTTPS://V5.Example.org/")).has_value();
  };
  for (const char* list : {"*", "example.org", "a, .EXAMPLE.org", "v5.example.org"}) CHECK_FALSE(proxied(list));
  for (const char* list : {"", "ample.org", "www.example.org,"}) CHECK(proxied(list));
  CHECK_THROWS_WITH(Proxies{"socks5://proxy.invalid"}.choose(Url::parse("https://example.org")), contains("http://"));
}

TEST_CASE("the server keeps a connection alive, and refuses what is too large") {
  const Host host(echo, {});
  const Socket client(host.url());
  client.send("GET /one HTTP/1.1\r\n\r\nHEAD /two HTTP/1.1\r\n\r\nGET /fail HTTP/1.1\r\n\r\nGET /end HTTP/1.1\r\n\r\n");
  CHECK_THAT(client.receive_until("GET /end"), contains("GET /one") && !contains("HEAD") && contains("HTTP/1.1 500") &&
                                                   !contains("secret") && contains("GET /end"));
  CHECK(get(host.url() + std::string(17000, 'x')).response.status == 413);
  Loop loop;
  CHECK(fetch(loop, {"POST", host.url(), {}, std::string(100000, 'x')}).response.status == 413);
  CHECK_THROWS_WITH(Host(echo, {.port = static_cast<uint16_t>(std::stoi(Url::parse(host.url()).port))}),
                    contains("cannot listen") && contains("in use"));
}

TEST_CASE("the server drops surplus and idle connections, and goes on") {
  const Host single(echo, {.connections = 1, .patience = 100s});
  {
    const Socket occupant(single.url());
    const Socket surplus(single.url());
    CHECK_THAT(surplus.receive(), contains("503") && contains("limit of 1 connections"));
    CHECK(surplus.receive().empty());
  }
  CHECK(eventually([&] { return get(single.url()).trouble().empty(); }));

  const Host impatient(echo, {.patience = 100ms});
  const Socket idle(impatient.url());
  idle.send("GET / HT");
  CHECK(idle.receive().empty());
}

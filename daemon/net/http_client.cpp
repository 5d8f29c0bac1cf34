#include "daemon/net/http_client.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include "daemon/net/connection.h"
// These must follow connection.h, which includes what Asio's coroutines need.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "primenet/result.h"

namespace gimpsd::net {
namespace {

constexpr int most_redirects = 5;

bool is_redirect(const HttpResponse& response) {
  const unsigned status = response.status;
  return ((status >= 301 && status <= 303) || status == 307 || status == 308) && response.headers.contains("location");
}

void add_credentials(Headers& headers, const std::string& name, const Url& url) {
  if (url.credentials.empty()) return;
  std::string base64(4 * ((url.credentials.size() + 2) / 3), '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                  reinterpret_cast<const unsigned char*>(url.credentials.data()),
                  static_cast<int>(url.credentials.size()));
  headers[name] = "Basic " + base64;
}

asio::awaitable<void> open_tunnel(Connection& connection, const Url& proxy, const Url& target) {
  const bool ipv6 = target.host.find(':') != std::string::npos;
  const std::string destination = (ipv6 ? '[' + target.host + ']' : target.host) + ':' + target.port;
  Headers headers{{"host", destination}};
  add_credentials(headers, "proxy-authorization", proxy);
  const std::string head = message_head(fmt::format("CONNECT {} HTTP/1.1", destination), headers);
  co_await connection.write(head);
  const HttpResponse response = co_await connection.read_response(1 << 20, Connection::Expect::no_body);
  if (response.status / 100 != 2) throw std::runtime_error(fmt::format("refused with status {}", response.status));
}

// The client's configuration and logic. Requests in progress share ownership of it, since they may outlive the client.
struct Fetcher {
  Proxies proxies;
  std::chrono::milliseconds timeout;
  TlsContext tls;  // created on first use, because loading the CA certificates is slow

  asio::awaitable<HttpResponse> exchange(const Url& url, const std::optional<Url>& proxy, const HttpRequest& request,
                                         HttpLimits limits) {
    const auto executor = co_await asio::this_coro::executor;
    Connection connection(asio::ip::tcp::socket(executor), timeout);
    const Url& first_hop = proxy ? *proxy : url;
    co_await connection.connect(first_hop.host, first_hop.port);
    if (url.tls) {
      if (proxy) co_await open_tunnel(connection, *proxy, url);
      if (!tls) tls = client_tls_context();
      co_await connection.secure_as_client(tls, url.host);
    }

    const bool relayed = proxy && !url.tls;
    Headers headers = request.headers;
    headers["host"] = url.authority;
    headers["user-agent"] = fmt::format("{}/{}", primenet::program_name, primenet::program_version());
    headers["connection"] = "close";
    if (request.method != "GET") headers["content-length"] = std::to_string(request.body.size());
    add_credentials(headers, "authorization", url);
    if (relayed) add_credentials(headers, "proxy-authorization", *proxy);
    const std::string head =
        message_head(fmt::format("{} {} HTTP/1.1", request.method, relayed ? url.text() : url.target), headers);
    co_await connection.write(head);
    co_await connection.write(request.body, limits.send_bytes_per_second);
    co_return co_await connection.read_response(limits.response_bytes);
  }

  asio::awaitable<HttpOutcome> follow(HttpRequest request, HttpLimits limits) {
    std::string place = "bad address";
    try {
      Url url = Url::parse(request.url);
      for (int redirects = 0; redirects <= most_redirects; ++redirects) {
        place = url.authority;
        const std::optional<Url> proxy = proxies.choose(url);
        if (proxy) place += " through the proxy " + proxy->authority;
        HttpResponse response = co_await exchange(url, proxy, request, limits);
        if (!is_redirect(response)) co_return HttpOutcome{.response = std::move(response)};
        Url next = url.resolve(response.headers["location"]);
        if (url.tls && !next.tls) throw std::runtime_error("refused a redirect from https to http");
        if (response.status == 303) request = {};
        url = std::move(next);
      }
      throw std::runtime_error("too many redirects");
    } catch (const std::exception& error) {
      co_return HttpOutcome{.failure = fmt::format("{}: {}", place, error.what())};
    }
  }
};

asio::awaitable<void> fetch_and_report(std::shared_ptr<Fetcher> fetcher, HttpRequest request, HttpLimits limits,
                                       std::function<void(HttpOutcome)> done) {
  HttpOutcome outcome = co_await fetcher->follow(std::move(request), limits);
  // The callback is posted so that it never runs inside fetch(), and so that its exceptions reach the loop's caller.
  const auto executor = co_await asio::this_coro::executor;
  asio::post(executor, [done = std::move(done), outcome = std::move(outcome)]() mutable { done(std::move(outcome)); });
}

class RealHttpClient : public HttpClient {
 public:
  RealHttpClient(asio::io_context& loop, Fetcher fetcher)
      : loop_(loop), fetcher_(std::make_shared<Fetcher>(std::move(fetcher))) {}

  void fetch(HttpRequest request, HttpLimits limits, std::function<void(HttpOutcome)> done) override {
    asio::co_spawn(loop_, fetch_and_report(fetcher_, std::move(request), limits, std::move(done)), asio::detached);
  }

 private:
  asio::io_context& loop_;
  std::shared_ptr<Fetcher> fetcher_;
};

}  // namespace

std::unique_ptr<HttpClient> make_http_client(asio::io_context& loop, Proxies proxies,
                                             std::chrono::milliseconds timeout) {
  return std::make_unique<RealHttpClient>(loop, Fetcher{std::move(proxies), timeout});
}

}  // namespace gimpsd::net

#include "daemon/status/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/address.hpp>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "daemon/common/log.h"
#include "daemon/net/http_server.h"
#include "daemon/net/url.h"
#include "daemon/status/json.h"
#include "daemon/status/metrics.h"
#include "daemon/status/names.h"
#include "daemon/status/page.h"

namespace gimpsd::status {
namespace {

using namespace std::chrono_literals;
using net::HttpResponse;
using Clock = std::chrono::steady_clock;

constexpr const char* json_type = "application/json";
constexpr const char* text_type = "text/plain; charset=utf-8";

// The page may load only our own files, and Trusted Types keep its scripts from turning text into markup.
constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

HttpResponse reply(unsigned status, const char* type, std::string body) {
  return {status,
          {{"content-type", type},
           {"cache-control", "no-cache"},
           {"content-security-policy", content_policy},
           {"x-content-type-options", "nosniff"}},
          std::move(body)};
}

HttpResponse health(const Report& report) {
  if (report.healthy()) return reply(200, text_type, "ok\n");
  std::string reasons;
  for (const Alert& alert : report.alerts) {
    if (alert.severity == Severity::critical) reasons += log::sanitized(alert.message) + '\n';
  }
  return reply(503, text_type, reasons);
}

const char* type_of(const std::filesystem::path& file) {
  const std::map<std::string, const char*> types{{".html", "text/html; charset=utf-8"},
                                                 {".css", "text/css; charset=utf-8"},
                                                 {".js", "text/javascript; charset=utf-8"},
                                                 {".json", json_type},
                                                 {".svg", "image/svg+xml"}};
  return types.at(file.extension());
}

net::HttpServerOptions options_for(const std::string& listen) {
  try {
    const net::Url url = net::Url::parse("http://" + listen);
    return {.address = boost::asio::ip::make_address(url.host == "localhost" ? "127.0.0.1" : url.host).to_string(),
            .port = static_cast<uint16_t>(std::stoul(url.port)),
            .body_bytes = 16 << 10};
  } catch (const std::exception&) {
    throw std::runtime_error(
        fmt::format(R"(cannot listen on "{}", which is not an IP address and port such as "0.0.0.0:8719")", listen));
  }
}

bool is_loopback(const std::string& host) {
  boost::system::error_code is_a_name;
  const auto address = boost::asio::ip::make_address(host, is_a_name);
  return is_a_name ? host == "localhost" || host.ends_with(".localhost") : address.is_loopback();
}

// The host in a Host header: in lower case, and without the port, brackets or a final dot.
std::string host_in(const std::string& header) {
  const bool is_ipv6 = header.starts_with('[');
  const std::string host = header.substr(is_ipv6, header.find(is_ipv6 ? ']' : ':') - is_ipv6);
  return boost::to_lower_copy(host.substr(0, host.size() - host.ends_with('.')));
}

// A cached response, which is rendered on the first request and again once it is older than `life`.
class Cached {
 public:
  Cached(Clock::duration life, std::function<HttpResponse()> make) : life_(life), make_(std::move(make)) {}

  const HttpResponse& get() {
    if (!made_ || Clock::now() - *made_ >= life_) {
      response_ = make_();
      made_ = Clock::now();
    }
    return response_;
  }

 private:
  Clock::duration life_;
  std::function<HttpResponse()> make_;
  std::optional<Clock::time_point> made_;
  HttpResponse response_;
};

}  // namespace

class Server::Routes {
 public:
  Routes(boost::asio::io_context& loop, const net::HttpServerOptions& options, Sources sources)
      : sources_(std::move(sources)),
        address_(options.address),
        http_(loop, options, [this](const net::HttpRequest& request) { return net::HttpAnswer{answer(request)}; }) {
    constexpr auto fresh = 250ms;
    add("/api/v1/status", fresh, [this] { return reply(200, json_type, json_of(sources_.report())); });
    add("/healthz", fresh, [this] { return health(sources_.report()); });
    add("/metrics", fresh,
        [this] { return reply(200, "text/plain; version=0.0.4; charset=utf-8", metrics_of(sources_.report())); });
    for (const Span span : {Span::day, Span::month}) {
      add(fmt::format("/api/v1/history/{}", name(span)), 10s,
          [this, span] { return reply(200, json_type, json_of(sources_.history(span), span, std::time(nullptr))); });
    }
    for (const auto& file : page_files()) {
      add(path_of(file.first), Clock::duration::max(),
          [file] { return reply(200, type_of(file.first), std::string(file.second)); });
    }
  }

  // A browser cannot open a wildcard address, so the loopback address is shown in its place.
  std::string url() const {
    const std::string host = address_ == "0.0.0.0" ? "127.0.0.1" : address_ == "::" ? "::1" : address_;
    return fmt::format("http://{}:{}/", host.find(':') == std::string::npos ? host : '[' + host + ']', http_.port());
  }

 private:
  static std::string path_of(std::string_view file) {
    if (file == "index.html") return "/";
    return (file == "openapi.json" ? "/api/v1/" : "/") + std::string(file);
  }

  void add(const std::string& path, Clock::duration life, const std::function<HttpResponse()>& make) {
    by_path_.try_emplace(path, life, make);
  }

  // Guards against DNS rebinding. A hostile web page can point its own domain at 127.0.0.1 to read this server through
  // the user's browser, but the Host header then still names that domain.
  bool is_for_us(const net::HttpRequest& request) const {
    const auto header = request.headers.find("host");
    if (header == request.headers.end() || !is_loopback(address_)) return true;
    const std::string host = host_in(header->second);
    return is_loopback(host) || (sources_.hosts && std::ranges::count(sources_.hosts(), host) > 0);
  }

  HttpResponse answer(const net::HttpRequest& request) {
    if (!is_for_us(request))
      return reply(403, text_type, "this server answers only for localhost and the names in `hosts` under [status]\n");
    if (request.method != "GET" && request.method != "HEAD") {
      HttpResponse refusal = reply(405, text_type, "the status server is read-only\n");
      refusal.headers["allow"] = "GET, HEAD";
      return refusal;
    }
    const auto route = by_path_.find(request.url.substr(0, request.url.find('?')));
    if (route == by_path_.end()) return reply(404, text_type, "no such page; /api/v1/openapi.json lists the routes\n");
    return route->second.get();
  }

  Sources sources_;
  std::string address_;
  std::map<std::string, Cached> by_path_;
  net::HttpServer http_;
};

void check_address(const std::string& listen) { options_for(listen); }

Server::Server(boost::asio::io_context& loop, const std::string& listen, Sources sources)
    : routes_(std::make_unique<Routes>(loop, options_for(listen), std::move(sources))) {}

Server::~Server() = default;

std::string Server::url() const { return routes_->url(); }

}  // namespace gimpsd::status

// HTTP requests and responses as plain structs, and the client as an interface that tests can replace.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace gimpsd::net {

using Headers = std::map<std::string, std::string>;  // names are in lower case

struct HttpRequest {
  std::string method = "GET";
  std::string url;  // the full URL for the client; only the path and query in a server's handler
  Headers headers;
  std::string body;
};

struct HttpResponse {
  unsigned status = 200;
  Headers headers;
  std::string body;

  std::chrono::seconds retry_after() const;  // 0 unless the server asks for a wait
};

// A response, or the reason why there is none. `failure` is one line and omits the query, which may hold credentials.
struct HttpOutcome {
  std::string failure;
  HttpResponse response;

  std::string trouble() const;  // the failure, or a status other than 200; empty if there is neither
};

struct HttpLimits {
  size_t response_bytes = 1 << 20;
  uint64_t send_bytes_per_second = 0;  // 0: no limit
};

class HttpClient {
 public:
  virtual ~HttpClient() = default;
  // Calls `done` once, on the event loop and never from within this call, unless the loop ends first.
  virtual void fetch(HttpRequest request, HttpLimits limits, std::function<void(HttpOutcome)> done) = 0;
};

}  // namespace gimpsd::net

// The read-only HTTP server for the status page, the API, the metrics and the health check. Replies are cached, so each
// is rendered at most a few times a second, however many clients ask for it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/net/http.h"
#include "daemon/status/history.h"
#include "daemon/status/report.h"

namespace gimpsd::status {

// Where the server gets its data. The functions are called on the event loop, on demand, and must not block.
struct Sources {
  std::function<Report()> report;
  std::function<History(Span)> history;
  std::function<std::vector<std::string>()> hosts;  // extra Host names that are accepted on a loopback address
};

// Throws std::runtime_error unless `listen` has the form of an IP address and a port. It does not try to listen.
void check_address(const std::string& listen);

class Server {
 public:
  // `listen` has the form "127.0.0.1:8719" or "[::]:8719"; port 0 takes any free port. Throws std::runtime_error if it
  // cannot listen there. Destroy the server on its event loop, or after the loop has stopped.
  Server(boost::asio::io_context& loop, const std::string& listen, Sources sources);
  ~Server();

  std::string url() const;  // of the page

 private:
  class Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace gimpsd::status

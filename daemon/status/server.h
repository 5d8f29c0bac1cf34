// The read-only status server: the page, the API, the metrics and the health check. Each reply is rendered a few times
// a second at most, however many ask for it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/net/http.h"
#include "daemon/status/history.h"
#include "daemon/status/report.h"

namespace gimpsd::status {

// Called on the event loop, and only when somebody asks. They answer from memory.
struct Sources {
  std::function<Report()> report;
  std::function<History(Span)> history;
  std::function<std::vector<std::string>()> hosts;  // that it answers for on loopback, beside the loopback names
};

// Throws std::runtime_error if no server could ever listen there.
void check_address(const std::string& listen);

class Server {
 public:
  // `listen` is as "127.0.0.1:8719" or "[::]:8719"; port 0 takes any free one. Throws std::runtime_error if it cannot
  // listen there. It is destroyed on its loop, or once that has stopped.
  Server(boost::asio::io_context& loop, const std::string& listen, Sources sources);
  ~Server();

  std::string url() const;  // of the page

 private:
  class Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace gimpsd::status

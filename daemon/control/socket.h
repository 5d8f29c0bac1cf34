// The Unix socket in the state folder, whose file permissions decide who may control the service.
// A connection carries one command and its reply, each as a line of JSON.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "daemon/control/command.h"
#include "daemon/net/http.h"
#include "daemon/status/report.h"

namespace gimpsd::control {

inline constexpr const char* socket_name = "gimpsd.sock";

struct Handlers {
  std::function<status::Report()> report;  // answers `status`
  // Takes every other command, and calls `reply` once, on the loop, at once or later. To throw std::invalid_argument is
  // to reply bad_input, and to throw anything else is to reply failed.
  std::function<void(const Command&, std::function<void(Reply)> reply)> obey;
};

class Server {
 public:
  // The caller holds the folder's lock, so a socket that is there is stale and is replaced. Throws std::runtime_error
  // if it cannot listen. It is destroyed on its loop, or once that has stopped; no handler is called afterwards.
  Server(boost::asio::io_context& loop, const std::filesystem::path& state, Handlers handlers);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
};

struct Forbidden : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Blocks for the reply. There is none if no service runs in the folder; any other trouble throws Forbidden or
// std::runtime_error. The text of a reply to `status` is the JSON of /api/v1/status.
std::optional<Reply> ask(const std::filesystem::path& state, const Command& command,
                         std::chrono::milliseconds patience = std::chrono::seconds(30));

}  // namespace gimpsd::control

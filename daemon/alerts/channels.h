// Delivers alerts to the operator through a webhook or a command, and sends the heartbeat that shows the service is
// healthy. The command gets an alert as JSON on standard input and in environment variables, never through a shell.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/net/http.h"
#include "daemon/status/alert.h"

namespace gimpsd::config {
struct AlertSettings;
}

namespace gimpsd::alerts {

enum class Channel { webhook, command };
inline std::string_view name(Channel channel) { return channel == Channel::webhook ? "webhook" : "command"; }

std::vector<Channel> configured_channels(const config::AlertSettings& settings);

// Runs on the event loop and never blocks it. Each call makes a single attempt, which is limited by `timeout`. The
// settings are passed with every call, because they may have been reloaded.
class Channels {
 public:
  // The callback runs once on the event loop, unless the loop ends first. It never runs inside send() or beat().
  using Done = std::function<void(std::string failure)>;  // empty on success

  Channels(boost::asio::io_context& loop, std::string computer,
           std::chrono::milliseconds timeout = std::chrono::seconds(30));

  void send(const config::AlertSettings& settings, Channel channel, const status::Alert& alert, Done done);
  // Sends one heartbeat.
  void beat(const config::AlertSettings& settings, Done done);

 private:
  boost::asio::io_context& loop_;
  std::string computer_;
  std::chrono::milliseconds timeout_;
  std::unique_ptr<net::HttpClient> http_;
};

}  // namespace gimpsd::alerts

// The ways out of the machine: a webhook and a command for alerts, and a heartbeat address for "all is well".
// An alert travels as data only, and no shell ever sees it.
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

// Lives on the event loop and never blocks it. Each call is one try, of at most `patience`. The settings come with the
// call, so that they can be reloaded.
class Channels {
 public:
  // Called once, on the loop and never from within the call that takes it, unless the loop ends first.
  using Done = std::function<void(std::string failure)>;  // empty on success

  Channels(boost::asio::io_context& loop, std::string computer,
           std::chrono::milliseconds patience = std::chrono::seconds(30));

  void send(const config::AlertSettings& settings, Channel channel, const status::Alert& alert, Done done);
  void beat(const config::AlertSettings& settings, Done done);

 private:
  boost::asio::io_context& loop_;
  std::string computer_;
  std::chrono::milliseconds patience_;
  std::unique_ptr<net::HttpClient> http_;
};

}  // namespace gimpsd::alerts

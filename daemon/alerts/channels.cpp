#include "daemon/alerts/channels.h"

#include <fmt/core.h>

#include <utility>

#include "config/settings.h"
#include "daemon/alerts/child.h"
#include "daemon/common/log.h"
#include "daemon/net/http_client.h"
#include "daemon/status/json.h"

namespace gimpsd::alerts {
namespace {

// The failure message never includes the URL's path, which is often a secret token.
void call(net::HttpClient& http, net::HttpRequest request, Channels::Done done) {
  http.fetch(std::move(request), {.response_bytes = 64 << 10},
             [done = std::move(done)](const net::HttpOutcome& outcome) {
               done(outcome.failure.empty() && outcome.response.status / 100 == 2 ? "" : outcome.trouble());
             });
}

std::string variable(std::string_view name, std::string_view value) {
  return fmt::format("GIMPSD_ALERT_{}={}", name, log::sanitized(value));
}

}  // namespace

std::vector<Channel> configured_channels(const config::AlertSettings& settings) {
  std::vector<Channel> channels;
  if (!settings.webhook.empty()) channels.push_back(Channel::webhook);
  if (!settings.command.empty()) channels.push_back(Channel::command);
  return channels;
}

Channels::Channels(boost::asio::io_context& loop, std::string computer, std::chrono::milliseconds timeout)
    : loop_(loop),
      computer_(std::move(computer)),
      timeout_(timeout),
      http_(net::make_http_client(loop, net::Proxies::from_environment(), timeout)) {}

void Channels::send(const config::AlertSettings& settings, Channel channel, const status::Alert& alert, Done done) {
  const std::string json = status::json_of(alert, computer_) + '\n';
  if (channel == Channel::webhook) {
    return call(*http_, {"POST", settings.webhook, {{"content-type", "application/json"}}, json}, std::move(done));
  }
  const std::vector environment{variable("KIND", name(alert.kind)), variable("SEVERITY", name(alert.severity)),
                                variable("COMPUTER", computer_),    variable("DEVICE", alert.device),
                                variable("MESSAGE", alert.message), variable("ADVICE", alert.advice)};
  run_child(loop_, {settings.command, environment, json}, timeout_, std::move(done));
}

void Channels::beat(const config::AlertSettings& settings, Done done) {
  call(*http_, {.url = settings.heartbeat}, std::move(done));
}

}  // namespace gimpsd::alerts

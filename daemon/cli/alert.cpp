// `gimpsd alert --test`: sends a test message through each configured channel. It does not need the service to run.
#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <ctime>

#include "daemon/alerts/channels.h"
#include "daemon/cli/commands.h"
#include "daemon/common/log.h"
#include "daemon/devices/machine.h"

namespace gimpsd::cli {

Exit test_alerts(const CommonOptions& common) {
  const config::Settings settings = read_settings(common);
  const std::vector<alerts::Channel> configured = alerts::configured_channels(settings.alerts);
  if (configured.empty() && settings.alerts.heartbeat.empty()) {
    throw std::invalid_argument(
        fmt::format("{} sets no webhook, command or heartbeat under [alerts]", common.settings_file().string()));
  }

  Exit exit = Exit::done;
  const auto report = [&exit](std::string_view channel) {
    return [&exit, channel](const std::string& failure) {
      print_line(fmt::format("{}: {}", channel, failure.empty() ? "ok" : "failed: " + log::sanitized(failure)));
      if (!failure.empty()) exit = Exit::failed;
    };
  };
  const status::Alert alert{.kind = status::AlertKind::test,
                            .severity = status::Severity::news,
                            .message = "This is a test",
                            .advice = "Nothing is wrong: somebody ran `gimpsd alert --test`.",
                            .since = std::time(nullptr)};
  boost::asio::io_context loop;
  alerts::Channels channels(loop, describe_computer(settings.primenet, {}).computer);
  for (const alerts::Channel channel : configured)
    channels.send(settings.alerts, channel, alert, report(name(channel)));
  if (!settings.alerts.heartbeat.empty()) channels.beat(settings.alerts, report("heartbeat"));
  loop.run();
  return exit;
}

}  // namespace gimpsd::cli

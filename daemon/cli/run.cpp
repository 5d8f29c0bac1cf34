// `gimpsd run`: the service.
#include <algorithm>

#include "daemon/cli/commands.h"
#include "daemon/cli/restore_ownership.h"
#include "daemon/common/log.h"
#include "daemon/devices/awaited_cards.h"
#include "daemon/service/runtime/process.h"
#include "daemon/service/runtime/runtime.h"

namespace gimpsd::cli {

namespace {

Devices choose_or_alert(const std::vector<std::string>& selectors, const CommonOptions& common,
                        const config::Settings& settings) {
  try {
    return choose_devices(selectors, WithoutGpu::refuse);
  } catch (const NoDevice&) {
    try {
      service::alert_of_vanished_cards(common.dir, settings, all_devices());
    } catch (const std::runtime_error& error) {
      log::warning("Cannot look for cards that have vanished: {}", error.what());
    }
    throw;
  }
}

}  // namespace

Exit run(const CommonOptions& common, bool until_idle) {
  service::take_signals();
  const auto read = [&] { return read_settings(common); };
  const config::Settings settings = read();
  const RestoreOwnership keeper(common.dir);
  std::vector<std::string> selectors = settings.use_devices;
  const std::vector<std::string> absent = take_absent(selectors);
  const Devices chosen = choose_or_alert(selectors, common, settings);
  for (const config::DeviceSection& section : settings.device_sections) {
    if (std::ranges::none_of(chosen, [&](const auto& device) { return selects(section.selector, device->info()); })) {
      log::warning("The settings of [device.\"{}\"] apply to no device in use", section.selector);
    }
  }
  // If the user has named the devices, no other card is missed or awaited.
  const Devices present = selectors.empty() ? all_devices() : Devices();
  AwaitedCards awaited(present, chosen, absent);
  const service::Ending ending = service::run({.state = common.dir,
                                               .settings = settings,
                                               .devices = chosen,
                                               .until_idle = until_idle,
                                               .reread = read,
                                               .absent_devices = absent,
                                               .present = present,
                                               .awaited_cards = [&] { return awaited.selectors(); }});
  if (ending == service::Ending::again) service::execute_again();
  if (ending == service::Ending::bad_worktodo) return Exit::bad_input;
  return ending == service::Ending::done ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli

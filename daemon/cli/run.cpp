// `gimpsd run`: the service.
#include <algorithm>

#include "daemon/cli/commands.h"
#include "daemon/cli/owner_keeper.h"
#include "daemon/common/log.h"
#include "daemon/service/runtime/process.h"
#include "daemon/service/runtime/runtime.h"

namespace gimpsd::cli {

Exit run(const CommonOptions& common, bool until_idle) {
  service::take_signals();
  const auto read = [&] { return read_settings(common); };
  const config::Settings settings = read();
  std::vector<std::string> selectors = settings.use_devices;
  const std::vector<std::string> absent = take_absent(selectors);
  const Devices chosen = choose_devices(selectors, WithoutGpu::refuse);
  for (const config::DeviceSection& section : settings.device_sections) {
    if (std::ranges::none_of(chosen, [&](const auto& device) { return selects(section.selector, device->info()); })) {
      log::warning("The settings of [device.\"{}\"] apply to no device in use", section.selector);
    }
  }
  const OwnerKeeper keeper(common.dir);
  const service::Ending ending = service::run({common.dir, settings, chosen, until_idle, read, {}, absent});
  if (ending == service::Ending::again) service::execute_again();
  if (ending == service::Ending::bad_worktodo) return Exit::bad_input;
  return ending == service::Ending::done ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli

// `gimpsd run`: the service.
#include <algorithm>

#include "daemon/cli/commands.h"
#include "daemon/log.h"
#include "daemon/service/runtime.h"

namespace gimpsd::cli {

Exit run(const CommonOptions& common, bool until_idle) {
  const config::Settings settings = read_settings(common);
  const Devices chosen = choose_devices(settings.use_devices, WithoutGpu::refuse);
  std::vector<service::DeviceChoice> devices;
  for (const auto& device : chosen) {
    devices.push_back({device, settings_for(settings, device->info()), arithmetic_for(settings, device->info())});
  }
  for (const config::DeviceSection& section : settings.device_sections) {
    if (std::ranges::none_of(chosen, [&](const auto& device) { return selects(section.selector, device->info()); })) {
      log::warning("The settings of [device.\"{}\"] apply to no device in use", section.selector);
    }
  }
  return service::run(common.dir, settings, devices, until_idle) ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli

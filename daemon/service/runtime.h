// The service in the real world: one event loop, a thread for the store, and a thread for each running job.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "config/settings.h"
#include "engine/device.h"

namespace gimpsd::service {

struct DeviceChoice {
  std::shared_ptr<Device> device;
  config::DeviceSettings settings;
  Arithmetic arithmetic = Arithmetic::automatic;
};

// Runs until SIGTERM or SIGINT, or until idle if so told. False if work failed or PrimeNet refused us.
// Throws store::FolderInUse, and primenet::BadWorktodo if the file is refused at the start.
bool run(const std::filesystem::path& state, const config::Settings& settings, const std::vector<DeviceChoice>& devices,
         bool until_idle);

}  // namespace gimpsd::service

// The service in the real world: one event loop, a thread for the store, the crew's threads, and all that faces
// outward.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "config/settings.h"
#include "daemon/devices/devices.h"
#include "daemon/service/runtime/ending.h"

namespace gimpsd::service {

struct Launch {
  std::filesystem::path state;
  config::Settings settings;
  Devices devices;
  bool until_idle = false;
  std::function<config::Settings()> reread;  // for SIGHUP, which without it stops the service
  std::chrono::seconds linger{0};            // for which the status page stays up after an idle end
  std::vector<std::string> absent_devices;   // selectors that name none
  Devices present;  // all the machine's devices; empty if remembered cards are not to be missed
  std::function<std::vector<std::string>()> awaited_cards;  // the selectors of cards that may still come; may be unset
};

// Runs until SIGTERM or SIGINT, if the caller has had take_signals() take them, or until idle if so told.
// Throws store::FolderInUse.
Ending run(const Launch& launch);

// For a service that cannot start because it has no device. Raises and sends the alert for each card that has vanished.
void alert_of_vanished_cards(const std::filesystem::path& state, const config::Settings& settings,
                             const Devices& present);

}  // namespace gimpsd::service

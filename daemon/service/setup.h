// What is fixed for one run of the service.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.h"
#include "daemon/store/records.h"
#include "primenet/request.h"

namespace gimpsd::service {

// A device is known by its place in Setup::devices.
struct DeviceSetup {
  std::string label;  // for the log
  store::DeviceRecord record;
  config::DeviceSettings settings;
};

struct Setup {
  config::Settings settings;
  std::vector<DeviceSetup> devices;
  bool until_idle = false;

  unsigned workers = 1;                 // as PrimeNet counts them: absent devices keep their numbers
  primenet::RegisterComputer computer;  // but for its hardware GUID, which is in the account
  std::string machine;                  // tells this machine from one that has a copy of the state folder
  uint32_t seed = 0;                    // of the jitter in waits
};

}  // namespace gimpsd::service

// The machine that the service runs on.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/settings.h"
#include "engine/device.h"
#include "primenet/request.h"

namespace gimpsd {

// What tells a machine from one that has a copy of its state folder.
struct Machine {
  std::string name;            // its machine id, a space and its host name
  std::set<std::string> gpus;  // UUIDs

  // A GPU in common says that it is the same. Where either has no UUID, the machine id decides. A machine whose id and
  // host name are both unchanged is the same in any case, since its cards may have been replaced.
  bool is_same_as(const Machine& earlier) const;
};

Machine this_machine(const std::vector<DeviceInfo>& devices = {});

// For PrimeNet, with the device as its processor.
primenet::RegisterComputer describe_computer(const config::PrimeNetSettings& settings, const DeviceInfo& device);

}  // namespace gimpsd

// The machine that the service runs on.
#pragma once

#include <string>

#include "config/settings.h"
#include "engine/device.h"
#include "primenet/request.h"

namespace gimpsd::service {

// Its machine-id and host name. A cloned image often keeps one of them, but seldom both.
std::string machine_identity();

// For PrimeNet, with the device as its processor.
primenet::RegisterComputer describe_computer(const config::PrimeNetSettings& settings, const DeviceInfo& device);

}  // namespace gimpsd::service

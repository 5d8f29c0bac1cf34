// The checks of `gimpsd selftest`, which `gimpsd report` runs too.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/device.h"

namespace gimpsd::cli {

struct CheckResult {
  std::string plan;      // empty if none could be opened
  std::string fallback;  // why that is not the preferred plan; empty if it is
  std::string trouble;   // empty if the check passed
};

struct Check {
  const char* work;
  uint32_t exponent;
  std::function<void(CheckResult&)> examine;  // throws DeviceError if the device is wrong

  CheckResult run() const;
};

// The device must outlive the checks.
std::vector<Check> checks_for(const Device& device, Arithmetic arithmetic);

}  // namespace gimpsd::cli

// Times one plan on the loop of a PRP test, and checks the very squarings that it timed.
#pragma once

#include <functional>
#include <stop_token>

#include "engine/device.h"
#include "engine/tuning/timing.h"

namespace gimpsd::tuning {

using Clock = std::function<double()>;  // seconds since any fixed moment

struct Trial {
  Timing timing;
  double seconds_to_open = 0;  // which is mostly the compiler's
  double seconds_to_copy = 0;  // one residue, within the device's memory
};

// The request names the plan, and two jobs run if it is `beside_another`. An error becomes the verdict.
// Throws Stopped on request, though not while the driver compiles.
Trial try_plan(const Device& device, const EngineRequest& request, const Clock& now, const std::stop_token& stop);

}  // namespace gimpsd::tuning

// Times one plan on the loop of a PRP test, and verifies the squarings that it timed.
#pragma once

#include <functional>
#include <stop_token>

#include "engine/device.h"
#include "engine/tuning/timing.h"

namespace gimpsd::tuning {

using Clock = std::function<double()>;  // seconds since any fixed moment

struct Trial {
  Timing timing;
  double seconds_to_open = 0;  // most of which goes to the compiler
};

// The request names the plan, and two jobs run if it is `beside_another`. An error is returned as the verdict.
// Throws Stopped on request, though not while the driver compiles.
Trial try_plan(const Device& device, const EngineRequest& request, const Clock& now, const std::stop_token& stop);

}  // namespace gimpsd::tuning

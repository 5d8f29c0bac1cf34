// Decides which plans to time in the time that there is.
//
// Nearly all of that time goes to the driver's compiler, which cannot be interrupted. So a trial begins only if the
// dearest one of its arithmetic would still fit, and the questions that matter most come first: which arithmetic, then
// whether two jobs beat one, and only then which variant.
#pragma once

#include <functional>
#include <stop_token>

#include "engine/tuning/trial.h"

namespace gimpsd::tuning {

struct Terms {
  double seconds = 0;  // not counting the compilation of the default plan, which a job needs anyway
  std::stop_token stop;
  std::function<void(const Timings& so_far)> after_trial;
};

// The device's default plan is always timed, and first. Throws Stopped on request.
Timings search(const Device& device, const EngineRequest& request, const Terms& terms, const Clock& now);

// The plans that a search may try for the request, with so many jobs.
std::vector<std::string> candidates(const Device& device, EngineRequest request, unsigned jobs);

}  // namespace gimpsd::tuning

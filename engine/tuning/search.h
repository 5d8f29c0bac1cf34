// Decides which plans to time within a budget of time.
//
// Nearly all of that time goes to the driver's compiler, which cannot be interrupted. So a trial begins only if the
// longest one of its arithmetic would still fit, and the questions that matter most come first: which arithmetic, then
// whether two jobs beat one, and only then which variant. A search can continue from the timings of an earlier one.
#pragma once

#include <ctime>
#include <functional>
#include <stop_token>

#include "engine/tuning/trial.h"

namespace gimpsd::tuning {

struct Terms {
  double seconds = 0;  // not counting the compilation of the default plan, which a job needs anyway
  std::stop_token stop;
  std::function<void(const Timing&)> after_trial;
  // Called before and after each trial with what should be remembered if the process died now.
  std::function<void(const Timings&)> save;
  Timings earlier;
};

// Returns the earlier timings together with the new ones. The device's default plan is timed first. While no plan is
// both right and reasonably fast, its fallback plans follow, however long that takes. Throws Stopped on request.
Timings search(const Device& device, const EngineRequest& request, const Terms& terms, const Clock& now,
               std::time_t today);

// Whether a search on these terms has any trial to make.
bool has_trials_left(const Device& device, const EngineRequest& request, const Terms& terms, std::time_t today);

// Every plan that a search may time for the request with that many jobs. The first is the default.
std::vector<std::string> allowed_plans(const Device& device, EngineRequest request, unsigned jobs);

}  // namespace gimpsd::tuning

// Opens an engine with the best plan that works, since a driver may fail to compile or to run a plan that suits the
// card.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/opencl/planner.h"

namespace gimpsd::opencl {

// The planner's plans for the request. If the request leaves the choice open, those of the other arithmetics follow.
std::vector<Plan> plans_to_try(const EngineRequest& request, const DeviceLimits& limits);

// Returns the engine of the first of those plans that is not to be avoided and that opens. If there is none, it throws
// NoUsablePlan with the first plan's reason.
std::unique_ptr<Engine> open_first(const EngineRequest& request, const DeviceLimits& limits,
                                   const std::function<std::unique_ptr<Engine>(const Plan&)>& open);

}  // namespace gimpsd::opencl

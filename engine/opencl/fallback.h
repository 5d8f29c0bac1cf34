// Opens an engine with the best plan that works, since a driver may fail to compile or to run a plan that suits the
// card.
#pragma once

#include <functional>
#include <memory>

#include "engine/opencl/planner.h"

namespace gimpsd::opencl {

// The engine of the first of plans_for() that opens. If none does, throws NoUsablePlan with the first one's reason.
std::unique_ptr<Engine> open_first(const EngineRequest& request, const DeviceLimits& limits,
                                   const std::function<std::unique_ptr<Engine>(const Plan&)>& open);

}  // namespace gimpsd::opencl

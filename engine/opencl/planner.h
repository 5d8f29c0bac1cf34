// Chooses plans from an exponent and a device's limits, before anything is compiled.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/device.h"
#include "engine/opencl/plan.h"

namespace gimpsd::opencl {

enum class Fp64 { none, weak, strong };

struct DeviceLimits {
  bool is_gpu = false;
  bool is_nvidia = false;
  uint32_t group_size = 256;
  uint32_t local_bytes = 32 << 10;  // for one work-group
  uint32_t roomy_local_bytes = 0;   // what a work-group of 256 can take without keeping others off its compute unit
  uint32_t compute_units = 1;
  Fp64 fp64 = Fp64::strong;
};

// The plans to try, best first: the request's own, or those of the two shortest lengths that hold its exponent, each
// followed by a cautious one that any device should run. Throws BadPlan or NoUsablePlan rather than return none.
std::vector<Plan> plans_for(const EngineRequest& request, const DeviceLimits& limits);

// The plans that might be the fastest, the likeliest first: the first of those above, the other arithmetic's, and then
// their neighbours in one variant, in matrix and in length.
std::vector<Plan> candidates(const EngineRequest& request, const DeviceLimits& limits);

// The engine of the first of those plans that opens. If none does, throws NoUsablePlan with the first one's reason.
std::unique_ptr<Engine> open_first(const EngineRequest& request, const DeviceLimits& limits,
                                   const std::function<std::unique_ptr<Engine>(const Plan&)>& open);

}  // namespace gimpsd::opencl

#include "engine/opencl/fallback.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "engine/device_memory.h"
#include "engine/opencl/plan_text.h"

namespace gimpsd::opencl {

std::vector<Plan> plans_to_try(const EngineRequest& request, const DeviceLimits& limits) {
  std::vector<Plan> plans = plans_for(request, limits);
  if (request.arithmetic != Arithmetic::automatic || !request.plan.empty()) return plans;
  EngineRequest other = request;
  for (const ArithmeticNames& names : arithmetics) {
    other.arithmetic = names.arithmetic;
    try {
      for (const Plan& plan : plans_for(other, limits)) {
        if (std::ranges::count(plans, plan) == 0) plans.push_back(plan);
      }
    } catch (const NoUsablePlan&) {
      continue;  // The device lacks this arithmetic, or none of its lengths holds the exponent.
    }
  }
  return plans;
}

std::unique_ptr<Engine> open_first(const EngineRequest& request, const DeviceLimits& limits,
                                   const std::function<std::unique_ptr<Engine>(const Plan&)>& open) {
  std::string reason;
  for (const Plan& plan : plans_to_try(request, limits)) {
    try {
      const auto avoided = request.avoid.find(to_string(plan));
      if (request.plan.empty() && avoided != request.avoid.end()) throw DeviceError(avoided->second);
      require_device_memory(uint64_t{plan.point_bytes()} * plan.matrix.points(), request.memory_gib);
      std::unique_ptr<Engine> engine = open(plan);
      if (!reason.empty() && request.on_fallback) request.on_fallback(reason);
      return engine;
    } catch (const DeviceError& error) {
      if (reason.empty()) reason = fmt::format("with {}, {}", to_string(plan), error.what());
    }
  }
  throw NoUsablePlan("no plan works on this device; " + reason);
}

}  // namespace gimpsd::opencl

// Implements Engine on an OpenCL device, with the irrational-base discrete weighted transform (IBDWT).
#pragma once

#include <memory>

#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"

namespace gimpsd::opencl {

// Throws DeviceError if the plan does not compile, does not fit in memory, or cannot square a small number.
std::unique_ptr<Engine> open_transform_engine(const std::shared_ptr<const Context>& context, const DeviceLimits& limits,
                                              const Plan& plan, uint32_t exponent, ProgramCache* cache);

}  // namespace gimpsd::opencl

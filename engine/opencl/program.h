// The kernels, specialised for a plan and compiled for a device.
#pragma once

#include <string>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"
#include "engine/opencl/planner.h"

namespace gimpsd::opencl {

// Takes the program from the cache, if there is one, or compiles it and leaves it there. Throws DeviceError.
// Each of the further options follows a space.
cl::Program compile(const cl::Context& context, const cl::Device& device, const std::string& source,
                    const std::string& more_options, ProgramCache* cache);

enum class Kernels { all, rows, columns };

// The OpenCL C of a plan, complete with its macros.
std::string transform_source(const Plan& plan, const DeviceLimits& limits, Kernels wanted = Kernels::all);

// Both are the same program, unless the passes need different options.
struct Programs {
  cl::Program rows, columns;
};
Programs build_programs(const cl::Context& context, const cl::Device& device, const DeviceLimits& limits,
                        const Plan& plan, ProgramCache* cache);

}  // namespace gimpsd::opencl

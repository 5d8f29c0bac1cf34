// Compiles OpenCL C for a device. That can take a minute, so the result is kept in a cache.
#pragma once

#include <string>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"

namespace gimpsd::opencl {

// Takes the program from the cache, if there is one, or compiles it and leaves it there. Throws DeviceError.
// Each of the further options follows a space.
cl::Program compile(const cl::Context& context, const cl::Device& device, const std::string& source,
                    const std::string& more_options, ProgramCache* cache);

}  // namespace gimpsd::opencl

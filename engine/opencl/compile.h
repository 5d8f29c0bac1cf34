// Compiles OpenCL C for a device. That can take a minute, so the result is kept in a cache.
#pragma once

#include <string>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"

namespace gimpsd::opencl {

// Loads the program from the cache, or compiles it and stores it there. The cache may be null. If another thread is
// compiling the same program for a card of the same model, this waits for that binary. Throws DeviceError.
// Each of `more_options` must begin with a space.
cl::Program compile(const cl::Context& context, const cl::Device& device, const std::string& source,
                    const std::string& more_options, ProgramCache* cache);

// Whether any thread is inside compile() for this device.
bool is_compiling_for(const cl::Device& device);

}  // namespace gimpsd::opencl

// Trial factoring on an OpenCL device.
#pragma once

#include <memory>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"
#include "engine/opencl/factoring_tasks.h"
#include "engine/opencl/planner.h"

namespace gimpsd::factoring {

Shape gpu_shape(const opencl::DeviceLimits& limits, unsigned limbs);

// A method is an arithmetic, pairs of doubles or integer limbs, in either the device's best shape or a cautious one.
// The cautious shape serves if the best does not compile or is to be avoided. If the request leaves the arithmetic
// open, a GPU takes the faster of those that work, and a CPU the first. Throws DeviceError if no method works.
std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const opencl::DeviceLimits& limits,
                                               const SearcherRequest& request, opencl::ProgramCache* cache);

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const Shape& shape,
                                               opencl::ProgramCache* cache);

}  // namespace gimpsd::factoring

// Trial factoring on an OpenCL device.
#pragma once

#include <memory>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"
#include "engine/opencl/factoring_tasks.h"
#include "engine/opencl/planner.h"

namespace gimpsd::factoring {

Shape gpu_shape(const opencl::DeviceLimits& limits, unsigned limbs);

// Uses integers if it must, or is told to, or finds them faster.
std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const opencl::DeviceLimits& limits,
                                               unsigned bits, Arithmetic arithmetic, opencl::ProgramCache* cache);

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const Shape& shape,
                                               opencl::ProgramCache* cache);

}  // namespace gimpsd::factoring

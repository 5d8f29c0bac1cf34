// Trial factoring on an OpenCL device.
#pragma once

#include <memory>

#include "engine/factoring/kernel_tasks.h"
#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"
#include "engine/opencl/planner.h"

namespace gimpsd::factoring {

// Unless the arithmetic is given, it times integers, doubles and both side by side, and keeps the fastest.
std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const opencl::DeviceLimits& limits,
                                               unsigned bits, Arithmetic arithmetic, opencl::ProgramCache* cache);

// With a given shape, in which so many work-items of each group use integers.
std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const Shape& shape, uint32_t integer_items);

}  // namespace gimpsd::factoring

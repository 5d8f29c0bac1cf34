// Small kernels that find out what no OpenCL query tells about a device.
#pragma once

#include <cstdint>
#include <string>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"

namespace gimpsd::opencl {

class Queue;

// Why the driver cannot compile and run a trivial kernel. Empty if it can.
std::string trivial_kernel_failure(const cl::Device& device);

// How many times as long a multiply-add takes in FP64 as in FP32. That is 2 to 4 on cards that are built for FP64, and
// 16 to 64 on most others. The timing takes about a tenth of a second. Throws DeviceError.
double fp64_slowdown(Queue& queue, const cl::Device& device, ProgramCache* cache);

// Whether a work-group can really use so much local memory, whatever limit the driver reports.
bool grants_local_memory(Queue& queue, const cl::Device& device, uint32_t bytes, ProgramCache* cache);

}  // namespace gimpsd::opencl

// Reads a device's description from its OpenCL driver.
#pragma once

#include <cstddef>
#include <optional>

#include "engine/device.h"
#include "engine/opencl/api.h"

namespace gimpsd::opencl {

// The answer to a query that belongs to an extension, or nothing if the driver lacks that extension.
template <typename Answer>
std::optional<Answer> ask(const cl::Device& device, cl_device_info query) {
  Answer answer{};
  if (clGetDeviceInfo(device(), query, sizeof answer, &answer, nullptr) != CL_SUCCESS) return std::nullopt;
  return answer;
}

bool is_gpu(const cl::Device& device);

// AMD's driver does not give the PCI domain, so its addresses come back in the short form, as 03:00.0.
DeviceInfo info_of(const cl::Device& device, size_t number);

}  // namespace gimpsd::opencl

#pragma once

#include "engine/opencl/factoring_searcher.h"

namespace gimpsd::factoring {

inline cl::Device first_opencl_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (!devices.empty()) return devices.front();
  }
  throw DeviceError("there is no OpenCL device");
}

}  // namespace gimpsd::factoring

#pragma once

#include "engine/opencl/factoring_searcher.h"
#include "tests/support/catch.h"

namespace gimpsd::factoring {

inline cl::Device first_opencl_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices.at(0);
}

}  // namespace gimpsd::factoring

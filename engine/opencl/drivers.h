// One card can be listed by several OpenCL drivers, as a Radeon is by both ROCm and Mesa. This chooses one of them.
#pragma once

#include <vector>

#include "engine/device.h"
#include "engine/opencl/api.h"

namespace gimpsd::opencl {

struct ListedDevice {
  cl::Device device;
  DeviceInfo info;
};

// The driver of the card's maker comes first, then Rusticl, then any other. A driver that has a successor must run a
// trivial kernel, or its device is marked unusable. The card's remaining devices are marked as duplicates, and all its
// devices learn each other's ids.
void choose_drivers(std::vector<ListedDevice>& listed);

}  // namespace gimpsd::opencl

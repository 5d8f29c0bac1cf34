#include "engine/opencl/devices.h"

namespace gimpsd::opencl {

std::vector<std::shared_ptr<Device>> find_devices(const std::shared_ptr<ProgramCache>& /*cache*/) { return {}; }

}  // namespace gimpsd::opencl

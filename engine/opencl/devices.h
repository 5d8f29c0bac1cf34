// The OpenCL devices of this machine.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device.h"

namespace gimpsd::opencl {

// Keeps compiled programs between runs. A key is a string of hex digits, and threads may call at once. Neither load()
// nor store() throws: whatever is lost is compiled again.
class ProgramCache {
 public:
  virtual ~ProgramCache() = default;
  virtual std::optional<std::string> load(const std::string& key) = 0;
  virtual void store(const std::string& key, std::string_view program) = 0;
  // Calls `compile`, but may throw DeviceError instead if that has ended an earlier process.
  virtual void run_compiler(const std::string& /*key*/, const std::function<void()>& compile) { compile(); }
};

// Lists every device of every driver, in the loader's order. Those that should not be used say so in their DeviceInfo.
// If `complete` is set, it may add what the host knows about each device, before duplicates are looked for.
std::vector<std::shared_ptr<Device>> find_devices(const std::shared_ptr<ProgramCache>& cache,
                                                  const std::function<void(DeviceInfo&)>& complete = {});

}  // namespace gimpsd::opencl

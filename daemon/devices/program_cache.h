// Compiled OpenCL programs on disk, a file each. The folder may be deleted at any time.
#pragma once

#include <filesystem>
#include <utility>

#include "engine/opencl/devices.h"

namespace gimpsd {

class DiskProgramCache final : public opencl::ProgramCache {
 public:
  explicit DiskProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> load(const std::string& key) override;
  void store(const std::string& key, std::string_view program) override;

 private:
  std::filesystem::path folder_;
};

}  // namespace gimpsd

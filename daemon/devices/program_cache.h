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
  // A program on which the compiler has crashed is refused for a week, so that the next run takes another plan.
  void run_compiler(const std::string& key, const std::function<void()>& compile) override;

 private:
  std::filesystem::path folder_;
};

}  // namespace gimpsd

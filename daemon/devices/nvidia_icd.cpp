#include "daemon/devices/nvidia_icd.h"

#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/common/user_folders.h"

// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes before any thread starts.
namespace gimpsd {
namespace fs = std::filesystem;
namespace {

constexpr const char* library = "libnvidia-opencl.so.1";

}  // namespace

NvidiaIcd::NvidiaIcd() {
  if (!environment("OCL_ICD_VENDORS").empty()) return;
  std::vector<std::string> drivers{library};
  try {
    std::error_code no_folder;
    for (const auto& entry : fs::directory_iterator("/etc/OpenCL/vendors", no_folder)) {
      if (entry.path().extension() != ".icd" || !entry.exists()) continue;
      if (drivers.emplace_back(read_file(entry)).find("libnvidia-opencl") != std::string::npos) return;
    }
    if (::dlopen(library, RTLD_LAZY) == nullptr) return;
    folder_ = make_temporary_folder();
    for (size_t i = 0; i < drivers.size(); ++i) replace_file(folder_ / fmt::format("{}.icd", i), drivers[i]);
    ::setenv("OCL_ICD_VENDORS", folder_.c_str(), 1);
  } catch (const fs::filesystem_error& error) {
    log::warning("cannot look for an unregistered NVIDIA driver: {}", error.what());
  }
}

NvidiaIcd::~NvidiaIcd() {
  if (folder_.empty()) return;
  ::unsetenv("OCL_ICD_VENDORS");
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace gimpsd
// NOLINTEND(concurrency-mt-unsafe)

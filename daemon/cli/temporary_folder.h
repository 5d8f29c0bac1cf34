// A scratch folder for commands that must not touch the state folder. The destructor removes it with its contents.
#pragma once

#include <filesystem>
#include <system_error>

#include "daemon/common/user_folders.h"

namespace gimpsd::cli {

class TemporaryFolder {
 public:
  TemporaryFolder() = default;
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path path() const { return path_; }

 private:
  std::filesystem::path path_ = make_temporary_folder();
};

}  // namespace gimpsd::cli

// Lets root run commands on another user's state folder. That user's service could not open the files that root creates
// there, so the destructor of RestoreOwnership transfers gimpsd's root-owned files to the owner of the folder.
#pragma once

#include <filesystem>
#include <utility>

namespace gimpsd::cli {

class RestoreOwnership {
 public:
  explicit RestoreOwnership(std::filesystem::path state) : state_(std::move(state)) {}
  RestoreOwnership(const RestoreOwnership&) = delete;
  RestoreOwnership& operator=(const RestoreOwnership&) = delete;
  ~RestoreOwnership();

 private:
  std::filesystem::path state_;
};

}  // namespace gimpsd::cli
